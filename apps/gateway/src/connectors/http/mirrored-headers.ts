import { ExactNumber, isJsonObject, type Json, type JsonObject } from '#json';

/** An argument that a tool's schema asks to have repeated in a header (`x-mcp-header`). */
export interface Mirror {
  header: string;
  path: string[];
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Undefined if an annotation is invalid, which makes the tool unusable. */
export function mirrorsOf(inputSchema: Json | undefined): Mirror[] | undefined {
  const mirrors = new Map<string, Mirror>();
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

/** The headers that repeat a `tools/call`, from the arguments as they are finally sent. */
export function callHeaders(
  name: string,
  mirrors: readonly Mirror[],
  params: JsonObject,
): Record<string, string> {
  const headers: Record<string, string> = { 'mcp-method': 'tools/call', 'mcp-name': encode(name) };
  for (const { header, path } of mirrors) {
    let value = params['arguments'];
    for (const key of path) value = isJsonObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    if (value instanceof ExactNumber) headers[header] = value.spelling;
    else if (value !== undefined && typeof value !== 'object') headers[header] = encode(String(value));
  }
  return headers;
}

function encode(value: string): string {
  const plain = /^[\x20-\x7e]+$/.test(value) && value === value.trim() && !value.startsWith('=?base64?');
  return plain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}
