// oxlint-disable-next-line no-restricted-imports -- It reads only the parser's own code, as an import would.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ParseResult } from 'libpg-query';

/** The part of libpg-query's Emscripten module that parsing needs. */
interface Parser {
  HEAPU8: Uint8Array;
  getValue(address: number, type: 'i32'): number;
  UTF8ToString(address: number): string;
  _malloc(size: number): number;
  _free(address: number): void;
  _wasm_parse_query_raw(query: number): number;
  _wasm_free_parse_result(result: number): void;
}

declare const WebAssembly: { Module: new (bytes: Uint8Array) => object };

/** Where `PgQueryParseResult` keeps its error. The tree comes first in it, as the message does in the error. */
const ERROR_OFFSET = 8;

/** PostgreSQL's scanner takes time that is quadratic in the length of a run of these, as in `+-+-+-`. */
const OPERATOR_RUN = /(?<![-~!@#^&|`?+*/%<>=])[-~!@#^&|`?+*/%<>=]{1000}/;
/** A message quotes the text at fault, which may be all the rest of the query. */
const MAX_MESSAGE_LENGTH = 200;

let compiledWasm: object | undefined;
let parser: Parser | undefined;

/**
 * The package's entry point loads its WASM when it is imported, and only asynchronously, which would cost every
 * command and thread 30 ms. Its Emscripten module starts synchronously, so the first query can start it.
 * That module is not a public API, so package.json pins the version.
 */
function start(): Parser {
  const require = createRequire(import.meta.url);
  compiledWasm ??= new WebAssembly.Module(readFileSync(require.resolve('libpg-query/wasm/libpg-query.wasm')));
  const instantiate = require('libpg-query/wasm/libpg-query.js') as (module: object) => Promise<unknown>;
  const module = { compiledWasm } as Parser & { compiledWasm: object };
  // A failure to start shows at the first call into the module.
  instantiate(module).catch(() => {});
  return module;
}

/** The syntax tree, or PostgreSQL's message about why there is none. */
export function parseSql(text: string): ParseResult | string {
  // The parser would stop there, and leave the rest unread.
  if (text.includes('\0')) return 'it holds a NUL character';
  if (OPERATOR_RUN.test(text)) return 'it is too complex';
  const wasm = (parser ??= start());
  const bytes = Buffer.from(`${text}\0`);
  try {
    const query = wasm._malloc(bytes.length);
    wasm.HEAPU8.set(bytes, query);
    const result = wasm._wasm_parse_query_raw(query);
    const error = wasm.getValue(result + ERROR_OFFSET, 'i32');
    const answer = wasm.UTF8ToString(wasm.getValue(error || result, 'i32'));
    wasm._wasm_free_parse_result(result);
    wasm._free(query);
    return error ? answer.slice(0, MAX_MESSAGE_LENGTH) : (JSON.parse(answer) as ParseResult);
  } catch {
    // It ran out of stack or memory in the middle of a call, so its state cannot be trusted.
    parser = undefined;
    return 'it is too complex';
  }
}
