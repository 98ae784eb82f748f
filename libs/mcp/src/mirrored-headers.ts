import { ExactNumber, isJsonObject, type Json, type JsonObject } from '#json';

/** An argument that a tool's schema asks to have repeated in a header (`x-mcp-header`). */
export interface MirroredHeader {
  header: string;
  path: string[];
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Undefined if an annotation is invalid, which makes the tool unusable. */
export function mirrorsOf(inputSchema: Json | undefined): MirroredHeader[] | undefined {
  const mirrors = new Map<string, MirroredHeader>();
  const visit = (schema: Json | undefined, path: string[]): boolean => {
    if (!isJsonObject(schema)) return true;
    const { 'x-mcp-header': name, properties } = schema;
    if (name !== undefined) {
      if (typeof name !== 'string' || !TOKEN.test(name) || mirrors.has(name.toLowerCase())) return false;
      mirrors.set(name.toLowerCase(), { header: `mcp-param-${name}`, path });
    }
    return (
      !isJsonObject(properties) ||
      Object.entries(properties).every(([key, child]) => visit(child, [...path, key]))
    );
  };
  return visit(inputSchema, []) ? [...mirrors.values()] : undefined;
}

/** The headers that repeat a request, from its `params` as they are finally sent. */
export function callHeaders(
  method: string,
  mirrors: readonly MirroredHeader[],
  { name, uri, arguments: args }: JsonObject,
): Record<string, string> {
  const headers: Record<string, string> = { 'mcp-method': method };
  const subject = name ?? uri;
  if (typeof subject === 'string') headers['mcp-name'] = encode(subject);
  for (const { header, path } of mirrors) {
    const value = mirroredValue(args, path);
    if (value instanceof ExactNumber) headers[header] = value.spelling;
    else if (value !== undefined && typeof value !== 'object') headers[header] = encode(String(value));
  }
  return headers;
}

export function mirroredValue(args: Json | undefined, path: readonly string[]): Json | undefined {
  let value = args;
  for (const key of path) value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  return value;
}

function encode(value: string): string {
  const plain = /^[\x20-\x7e]+$/.test(value) && value === value.trim() && !value.startsWith('=?base64?');
  return plain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}
