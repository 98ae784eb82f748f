import { type Client, type HookEvent, isObject, lookUp, type Payload } from './client.ts';

/** A call under the names that rules know. */
export interface ToolCall {
  name: string;
  args: Payload;
  /** The client's own arguments. */
  input: Payload;
  /** The client's arguments with the gateway's cleaning, or undefined if nothing was changed. */
  cleanedInput(cleaned: Payload): Payload | undefined;
}

export function readToolCall({ tools }: Client, { tool, server, input: given }: HookEvent): ToolCall {
  if (typeof tool !== 'string' || tool === '') throw new Error('the payload names no tool');
  const input = readInput(given);
  const [builtin = tool, renames = {}] = (server ? undefined : lookUp(tools, tool)) ?? [];
  const name = server ? `mcp__${server}__${tool}` : `builtin.${builtin}`;
  const renamed = swapNames(input, renames);
  return {
    name,
    args: name === 'builtin.fetch' ? withUrls(renamed) : renamed,
    input,
    cleanedInput(cleaned) {
      const kept = Object.entries(renamed).map(([key, value]) => [key, lookUp(cleaned, key) ?? value]);
      const next = swapNames(Object.fromEntries(kept) as Payload, renames);
      return JSON.stringify(next) === JSON.stringify(input) ? undefined : next;
    },
  };
}

/** Some clients send their arguments as JSON text, and some tools take free text, such as a patch. */
function readInput(input: unknown): Payload {
  if (typeof input !== 'string')
    return isObject(input) ? input : input === undefined || input === null ? {} : { input };
  try {
    const parsed: unknown = JSON.parse(input);
    return isObject(parsed) ? parsed : { input };
  } catch {
    return { input };
  }
}

/** A swap undoes itself. It also keeps an extra `path` from the model out of the place of the one that the tool uses. */
function swapNames(args: Payload, renames: Record<string, string>): Payload {
  const other = new Map(
    Object.entries(renames).flatMap(([from, to]) => [
      [from, to],
      [to, from],
    ]),
  );
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [other.get(key) ?? key, value]));
}

/** Gemini fetches every URL in its `prompt`, and VS Code takes a list. */
function withUrls(args: Payload): Payload {
  const { url, urls, prompt } = args;
  if (url !== undefined) return args;
  const words = typeof prompt === 'string' ? prompt.split(/\s+/) : [];
  const all: unknown[] = Array.isArray(urls) ? urls : words.filter((word) => word.includes('://'));
  return { ...args, url: all[0], urls: all };
}
