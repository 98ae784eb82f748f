import type { IncomingHttpHeaders } from 'node:http';
import { ExactNumber, type Json, type JsonObject } from '#json';
import { CODES, mirroredValue, mirrorsOf } from '#mcp';
import type { Tool } from '../../connectors/index.ts';
import { RpcError } from './rpc-error.ts';

// Whatever routes or filters by header in front of the gateway must have seen the request that is run.

const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);

const mirrors = new WeakMap<Tool, ReturnType<typeof mirrorsOf>>();

export function mismatch(header: string): RpcError {
  return new RpcError(400, CODES.headerMismatch, `The ${header} header is missing, or unlike the body.`);
}

export function checkMethodHeaders(
  headers: IncomingHttpHeaders,
  method: string,
  params: JsonObject,
): RpcError | undefined {
  if (headers['mcp-method'] !== method) return mismatch('Mcp-Method');
  const key = NAMED_BY.get(method);
  return key && !repeats(headers['mcp-name'], params[key]) ? mismatch('Mcp-Name') : undefined;
}

export function checkParamHeaders(
  headers: IncomingHttpHeaders,
  tool: Tool,
  args: JsonObject,
): RpcError | undefined {
  if (!mirrors.has(tool)) mirrors.set(tool, mirrorsOf(tool.inputSchema));
  const wrong = mirrors
    .get(tool)
    ?.find(({ header, path }) => !repeats(headers[header.toLowerCase()], mirroredValue(args, path)));
  return wrong && mismatch(wrong.header);
}

function repeats(header: string | string[] | undefined, value: Json | undefined): boolean {
  const plain = value instanceof ExactNumber ? Number(value.spelling) : value;
  if (plain === undefined || typeof plain === 'object') return header === undefined;
  const text = typeof header === 'string' ? decode(header) : undefined;
  if (typeof plain !== 'number') return text === String(plain);
  return text !== undefined && /^-?\d/.test(text) && Number(text) === plain;
}

function decode(header: string): string | undefined {
  const encoded = /^=\?base64\?(.*)\?=$/.exec(header)?.[1];
  if (encoded === undefined) return /^[\t\x20-\x7e]*$/.test(header) ? header : undefined;
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded ? bytes.toString() : undefined;
}
