/** What a client wrote to stdin. Nothing in it has been checked. */
export type Payload = Record<string, unknown>;

/** A client's own tool: its name after `builtin.`, and the arguments that rules know by another name. */
export type Builtin = [name: string, renames?: Record<string, string>];

/** What the hook reads from a payload. */
export interface HookEvent {
  /** Missing for an event that the hook has no part in. */
  kind?: 'prompt' | 'call' | 'result' | 'error';
  conversation: unknown;
  cwd: unknown;
  tool: unknown;
  /** Set for an MCP tool. `tool` is then its name on that server. */
  server?: string;
  input: unknown;
  /** Joins a call to its result. Without it, the tool and its input do. */
  id?: unknown;
  /** What the model is about to see. Missing if that holds no text from the tool. */
  result?: unknown;
  durationMs?: unknown;
  /** Set where the client has no way to take other input, or another result. */
  isInputFixed?: boolean;
  isResultFixed?: boolean;
}

/** One coding agent: how it names things, and the form of each answer. */
export interface Client {
  /** Some agents also run the hooks in another's settings, so a payload may be foreign. */
  recognizes(payload: Payload): boolean;
  /** `isOwn` is false if the hook was run from another agent's settings. */
  read(payload: Payload, isOwn: boolean): HookEvent;
  tools: Record<string, Builtin>;
  /** Whether an `ask` really stops the call until the user agrees. */
  canAsk(payload: Payload): boolean;
  deny(reason: string): object;
  /** For a call that goes on with cleaned `input`, or only if the user agrees to `question`, or both. */
  proceed(changes: { input?: Payload; question?: string }): object;
  replace(event: HookEvent, shown: { cleaned: unknown } | { withheld: string }): object;
  /** Adds a note to a result that could not be replaced. */
  warn?(payload: Payload, note: string): object;
}

export function isObject(value: unknown): value is Payload {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads only the table's own keys, since names such as `constructor` come from the model. */
export function lookUp<T>(table: Record<string, T>, name: unknown): T | undefined {
  return typeof name === 'string' && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Splits a name such as `mcp__server__tool` by a pattern with two groups. Any other name is a built-in tool. */
export function splitName(name: unknown, pattern: RegExp): Pick<HookEvent, 'server' | 'tool'> {
  const [, server, tool = name] = (typeof name === 'string' && pattern.exec(name)) || [];
  return { server, tool };
}

/** For clients that can replace a result only with text. */
export function asText(shown: Parameters<Client['replace']>[1]): string {
  if ('withheld' in shown) return shown.withheld;
  return typeof shown.cleaned === 'string' ? shown.cleaned : JSON.stringify(shown.cleaned);
}

/** For clients that present any replacement as a failure. */
export function asBlockReason(shown: Parameters<Client['replace']>[1]): string {
  const preface =
    'cleaned' in shown ? 'The tool ran, and Callward cleaned its result. Do not run it again:\n' : '';
  return preface + asText(shown);
}
