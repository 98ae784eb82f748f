import type { JsonObject } from '#json';
import { shapeOf } from './shape.ts';

/** What MCP clients add to a call for their own use. None of them changes what a tool does. */
const CLIENT_ARGUMENTS = [
  'wait_for_previous', // Gemini CLI
  'task_progress', // Cline
  'random_string', // Cursor, for a tool with no parameters
  'toolCallId', // n8n
  '_sessionID', // SiYuan
];

/** Drops those that the tool's schema has no place for. The same object if there are none. */
export function withoutClientArguments(args: JsonObject, schema: JsonObject | undefined): JsonObject {
  if (!schema) return args;
  let kept = args;
  for (const name of CLIENT_ARGUMENTS) {
    if (args[name] === undefined) continue;
    const { isClosed, properties } = shapeOf(schema);
    if (!isClosed || properties.has(name)) continue;
    if (kept === args) kept = { ...args };
    delete kept[name];
  }
  return kept;
}
