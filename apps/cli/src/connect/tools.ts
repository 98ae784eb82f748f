import { type JsonObject, stringifyJson } from '#json';
import { CODES, definitionFor, listedName, needsTask, plainlyDotted, type Reply, toolError } from '#mcp';
import { Refusal } from '#refusal';
import type { SessionSource } from './session-source.ts';
import { sendSigned } from './signed-requests.ts';

/** The signed endpoint sends no notifications, so the list is polled: more often while the last attempt failed. */
const POLL_MS = { listed: 30_000, unlisted: 2000 };
const TRANSIENT: Refusal['name'][] = ['UNAVAILABLE', 'HALTED'];
const NEVER = new AbortController().signal;

/** The gateway's tools, under the names that model APIs accept. */
export class Tools {
  #dotted = new Map<string, string>();
  /** The list that the client knows of, as text. Empty if it got none. */
  #known?: string;

  constructor(
    private readonly sessions: SessionSource,
    private readonly changed: () => void,
  ) {}

  async list(modern: boolean, signal: AbortSignal): Promise<Reply> {
    const tools = await this.#fetch(signal);
    const isFirst = this.#known === undefined;
    this.#known = tools instanceof Refusal ? '' : stringifyJson(tools);
    if (isFirst && !modern) this.#schedulePoll();
    if (tools instanceof Refusal) return { error: { code: tools.code, message: tools.message } };
    const listed = tools.map((tool) => ({ ...definitionFor(tool, modern), name: listedName(tool.name) }));
    return { result: { tools: listed } };
  }

  async call(params: JsonObject, signal: AbortSignal): Promise<Reply> {
    const { name: listed } = params;
    if (typeof listed !== 'string') {
      return { error: { code: CODES.invalidParams, message: 'params.name must be a string.' } };
    }
    const name = plainlyDotted(listed) ?? (await this.#lookUp(listed, signal));
    const outcome = await sendSigned(
      this.sessions,
      { method: 'tools/call', params: { ...params, name } },
      signal,
    );
    return outcome instanceof Refusal ? { result: toolError(outcome) } : outcome;
  }

  /** A name that is not listed goes as it is, so that the gateway refuses it and records that. */
  async #lookUp(listed: string, signal: AbortSignal): Promise<string> {
    if (!this.#dotted.has(listed)) await this.#fetch(signal);
    return this.#dotted.get(listed) ?? listed;
  }

  async #fetch(signal: AbortSignal): Promise<(JsonObject & { name: string })[] | Refusal> {
    const outcome = await sendSigned(this.sessions, { method: 'tools/list' }, signal);
    if (outcome instanceof Refusal) return outcome;
    const { tools } = (outcome as { result: JsonObject }).result as {
      tools: (JsonObject & { name: string })[];
    };
    this.#dotted = new Map(tools.map(({ name }) => [listedName(name), name]));
    return tools.filter((tool) => !needsTask(tool));
  }

  #schedulePoll(): void {
    const poll = async () => {
      const tools = await this.#fetch(NEVER);
      // A session that is refused now will be refused again, and each refusal is an event.
      if (tools instanceof Refusal && !TRANSIENT.includes(tools.name)) return void (this.#known = undefined);
      const text = tools instanceof Refusal ? this.#known : stringifyJson(tools);
      if (text !== this.#known) this.changed();
      this.#known = text;
      this.#schedulePoll();
    };
    setTimeout(() => void poll(), this.#known ? POLL_MS.listed : POLL_MS.unlisted).unref();
  }
}
