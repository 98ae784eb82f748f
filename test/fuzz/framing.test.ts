import assert from 'node:assert/strict';
import fc from 'fast-check';
import { LineReader } from '#mcp';
import { ReplyIdScanner } from '../../apps/gateway/src/connectors/mcp/reply-id-scanner.ts';
import { attempt, cuts, fuzz, mutated, oneOf, piecesOf } from './fuzz.ts';
import { JSON_TOKENS, jsonText } from './json-texts.ts';

const reply = fc
  .tuple(fc.nat(), oneOf('result', 'error', 'params'), jsonText, oneOf('', ' ', '\r\n'))
  .chain(([id, key, value, space]) => {
    const members = [
      `"id"${space}:${space}${id}`,
      `"${key}":${value}`,
      '"jsonrpc":"2.0"',
      '"x":",\\"id\\":7,"',
    ];
    return fc
      .shuffledSubarray(members, { minLength: 4 })
      .map((all) => `{${space}${all.join(`${space},`)}${space}}`);
  });

function scanned(text, sizes) {
  const scanner = new ReplyIdScanner();
  return Array.from(piecesOf(Buffer.from(text), sizes), (piece) => scanner.scan(piece)).find(
    (id) => id !== undefined,
  );
}

function idOf(message) {
  return message && ('result' in message || 'error' in message) ? message.id : undefined;
}

fuzz(
  'the id of a reply is the one that JSON.parse reads, in any spelling and order',
  1000,
  fc.tuple(reply, cuts),
  ([text, sizes]) => assert.equal(scanned(text, sizes), idOf(JSON.parse(text))),
);

fuzz(
  'a damaged reply is never given to another request, however it is cut',
  2000,
  fc.tuple(mutated(reply, JSON_TOKENS), cuts),
  ([text, sizes]) => {
    const id = scanned(text, sizes);
    assert.equal(id, scanned(text, [Infinity]));
    const { value } = attempt(() => JSON.parse(text));
    return id === undefined || value === undefined || id === idOf(value);
  },
);

const bytes = fc.array(oneOf(0x0a, 0x0d, 0, 0x61, 0x61, 0xc3, 0xa9, 0xf0, 0x9f, 0xff), {
  maxLength: 60,
  size: 'max',
});
const smallCuts = cuts.map((sizes) => sizes.map((size) => 1 + (size % 9)));

fuzz(
  'every byte of any stream reaches its line, or the overflow of its line',
  1500,
  fc.tuple(bytes, smallCuts, fc.nat(12)),
  ([stream, sizes, limit]) => {
    const read = [];
    const reader = new LineReader({
      maxBytes: () => limit,
      line: (text, size) => read.push({ text, size }),
      overflow() {
        const line = { spilled: '' };
        read.push(line);
        return (piece) => (line.spilled += piece.toString('latin1'));
      },
    });
    for (const piece of piecesOf(Buffer.from(stream), sizes)) reader.feed(piece);
    reader.endLine();
    const lines = Buffer.from(stream).toString('latin1').split('\n').filter(Boolean);
    const expected = lines.map((line) =>
      line.length > limit
        ? { spilled: line }
        : { text: Buffer.from(line, 'latin1').toString(), size: line.length },
    );
    assert.equal(JSON.stringify(read), JSON.stringify(expected));
  },
);
