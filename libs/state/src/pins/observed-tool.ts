import { hash } from 'node:crypto';
import type { Json, JsonObject } from '#json';
import { canonicalJson } from '#seal';

/** One definition of one tool, as a gateway saw it listed. */
export interface ObservedTool {
  workspace: string;
  connector: string;
  /** Stands for the tool's name, which may be any text of any length. */
  key: string;
  /** The server's name for the tool, fit to be stored and shown. */
  name: string;
  /** SHA-256 of the whole definition, with its keys sorted. */
  digest: string;
  /** For people to read, and abridged where it would not fit in a message. */
  definition: JsonObject;
}

/** The deepest that a connector may list, and the records around it. */
export const MAX_DEFINITION_DEPTH = 264;
const MAX_DEFINITION_BYTES = 512 * 1024;
const MAX_FIELD_BYTES = 64 * 1024;

export function describeTool(
  name: string,
  definition: JsonObject,
): Omit<ObservedTool, 'workspace' | 'connector'> {
  const text = canonicalJson(definition);
  return {
    key: hash('sha256', JSON.stringify(name)).slice(0, 32),
    name: name.slice(0, 256).toWellFormed().replaceAll('\0', '\ufffd'),
    digest: hash('sha256', text),
    definition: Buffer.byteLength(text) > MAX_DEFINITION_BYTES ? abridge(definition) : definition,
  };
}

function abridge(definition: JsonObject): JsonObject {
  const fields = Object.entries(definition).map(([key, value]): [string, Json] => [
    key,
    noteIfOver(MAX_FIELD_BYTES, value) ?? value,
  ]);
  const abridged = Object.fromEntries(fields);
  const note = noteIfOver(MAX_DEFINITION_BYTES, abridged);
  return note ? { definition: note } : abridged;
}

function noteIfOver(limit: number, value: Json): string | undefined {
  const text = canonicalJson(value);
  const bytes = Buffer.byteLength(text);
  return bytes > limit ? `[too large to show: ${bytes} bytes, SHA-256 ${hash('sha256', text)}]` : undefined;
}
