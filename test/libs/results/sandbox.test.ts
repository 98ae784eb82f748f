import { parseJson, stringifyJson } from '#json';
// From the build, as a worker thread cannot load TypeScript.
import { Sandbox } from '../../../dist/libs/results/src/sandbox/index.js';

const sandbox = new Sandbox();
const run = (code, data = {}, stop = new AbortController(), owner = 'a') =>
  sandbox.run(owner, code, data, stop);

afterAll(() => sandbox.close());

test('a function gets a copy of the data, with every digit, and only its value comes back', async () => {
  const data = parseJson('{"rows":[{"id":1311768467463790321,"note":"é📦\\u0000"},{"id":2}]}');
  expect(stringifyJson(await run('({ rows }) => rows.splice(0, 1)', data))).toBe(
    stringifyJson([data.rows[0]]),
  );
  expect(await run('function (data) { return data.rows.length } // count', data)).toBe(2);
});

test('there is no host to find', async () => {
  const names = [
    'process',
    'require',
    'Buffer',
    'setTimeout',
    'fetch',
    'std',
    'os',
    'WebAssembly',
    'console',
  ];
  const code = `(names) => names.filter((name) => name in names.constructor.constructor('return this')())`;
  expect(await run(code, names)).toEqual([]);
});

test('nothing is left for the next call', async () => {
  await run('(data) => { globalThis.kept = data; Array.prototype.kept = data; return 1 }', { secret: 1 });
  expect(await run('() => [typeof kept, typeof [].kept]')).toEqual(['undefined', 'undefined']);
});

test.each([
  ['loops', '() => { for (;;); }', /over 5 s/],
  ['recurses', '() => { const f = () => f() + 1; return f() }', /stack/],
  ['allocates without end', '() => { const all = []; for (;;) all.push(new Uint8Array(8e6)) }', /memory/],
  ['returns too much', "() => 'x'.repeat(2e6)", /over 1048576 bytes/],
  ['looks for the host', '() => process.env', /process.*not defined/],
  ['imports', "() => import('node:fs')", /async/],
  ['is no function', '1 + 1', /must be a function/],
  ['does not parse', '(data) =>', /SyntaxError/],
  ['forges its answer', '() => { JSON.stringify = () => "1,\\"a\\":"; return 1 }', /JSON/],
])('code that %s is stopped with 2109, and the next call works', async (_, code, why) => {
  const refusal = await run(code);
  expect([refusal.code, refusal.message]).toEqual([2109, expect.stringMatching(why)]);
  expect(await run('() => 1')).toBe(1);
});

test("one owner's runaway functions hold up nobody else, and cancelling stops them", async () => {
  const stops = Array.from({ length: 8 }, () => new AbortController());
  let ended = 0;
  const runaways = stops.map((stop) => run('() => { for (;;); }', {}, stop).finally(() => ended++));
  expect([await run('() => 1', {}, undefined, 'b'), ended]).toEqual([1, 0]);
  for (const stop of stops) stop.abort();
  for (const { message } of await Promise.all(runaways)) expect(message).toContain('it was stopped');
});
