import fc from 'fast-check';
import { ReplyIdScanner } from '../../../../apps/gateway/src/connectors/mcp/reply-id-scanner.ts';
import { LineReader } from '#mcp';

function piecesOf(text, size) {
  const bytes = Buffer.from(text);
  return Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
}

const sizes = fc.integer({ min: 1, max: 40 });

test("a reply's id is found wherever it stands and however the reply is cut", () => {
  const property = fc.property(fc.nat(), fc.jsonValue(), fc.boolean(), sizes, (id, value, idFirst, size) => {
    const result = { id: 1, value, text: '"},"id":2,\\' };
    const text = JSON.stringify(idFirst ? { id, result } : { result, id });
    const scanner = new ReplyIdScanner();
    expect(
      piecesOf(text, size)
        .map((piece) => scanner.scan(piece))
        .find((found) => found !== undefined),
    ).toBe(id);
  });
  fc.assert(property, { seed: 1 });
});

test("a server's own request is not taken for a reply", () => {
  expect(
    new ReplyIdScanner().scan(Buffer.from('{"id":1,"method":"x","params":{"result":1}}')),
  ).toBeUndefined();
});

test('lines come out whole however they are cut, and a long one costs only itself', () => {
  const lines = fc.array(fc.string({ unit: 'grapheme', minLength: 1 }));
  const property = fc.property(lines, sizes, (written, size) => {
    const read = [];
    const reader = new LineReader({
      maxBytes: () => 20,
      line: (text) => read.push(text),
      overflow: () => () => {},
    });
    for (const piece of piecesOf(`${written.join('\n')}\n`, size)) reader.feed(piece);
    expect(read).toEqual(written.filter((line) => Buffer.byteLength(line) <= 20));
  });
  fc.assert(property, { seed: 1 });
});
