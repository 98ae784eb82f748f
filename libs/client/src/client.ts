import { EVALUATE_METHOD, EVALUATE_RESULT_METHOD, type Evaluation, type ResultEvaluation } from '#seal';
import { sessionFromEnvironment } from './environment.ts';
import { CallwardError } from './error.ts';
import { type HookOptions, runGuarded, type ToolOutcome, untilDecided } from './hook.ts';
import { requestJson } from './request.ts';
import { signEnvelope } from './sign.ts';
import { type AgentSession, RefreshingToken } from './token.ts';

export interface ToolDefinition {
  name: string;
  description?: string;
  inputSchema: Record<string, unknown>;
  [field: string]: unknown;
}

/** An MCP tool result. A failure of the tool itself has `isError`, and is not thrown. */
export interface ToolResult {
  content: { type: string; text?: string; [field: string]: unknown }[];
  structuredContent?: unknown;
  isError?: boolean;
  [field: string]: unknown;
}

export interface CallOptions {
  signal?: AbortSignal;
}

interface Reply<Result> {
  payload: { result: Result } | { error: { code: number; message: string; data?: unknown } };
}

/** An agent's side of one session: it signs each call, and keeps its token fresh. It never retries, since a tool may have run. */
export class CallwardClient {
  readonly #url: string;
  readonly #token: RefreshingToken;

  constructor(session: AgentSession) {
    this.#url = session.url;
    this.#token = new RefreshingToken(session);
  }

  /** For an agent that `callward session create -- COMMAND` started. */
  static fromEnvironment(env?: Record<string, string | undefined>): CallwardClient {
    return new CallwardClient(sessionFromEnvironment(env));
  }

  callTool(name: string, args: object = {}, options?: CallOptions): Promise<ToolResult> {
    return this.#invoke({ method: 'tools/call', params: { name, arguments: args } }, options);
  }

  /** The tools that this session's context could allow. */
  async listTools(options?: CallOptions): Promise<ToolDefinition[]> {
    return (await this.#invoke<{ tools: ToolDefinition[] }>({ method: 'tools/list' }, options)).tools;
  }

  /** Sends an envelope that `signEnvelope` made, and answers its JSON-RPC result. */
  async send<Result = ToolResult>(envelope: string, { signal }: CallOptions = {}): Promise<Result> {
    const init = { method: 'POST', body: envelope, signal };
    const { payload } = await requestJson<Reply<Result>>(this.#url, '/v1/invoke', init);
    if ('result' in payload) return payload.result;
    throw new CallwardError(payload.error.message, payload.error.code, { data: payload.error.data });
  }

  /** Asks the hook whether the agent may run a tool of its own. A refusal is an answer, and is not thrown. */
  evaluate<Args extends object>(
    toolName: string,
    args: Args,
    options: HookOptions = {},
  ): Promise<Evaluation<Args>> {
    const { destination, costCents, cwd, signal } = options;
    const params = { tool_name: toolName, args, destination, cost_cents: costCents, cwd };
    return untilDecided(async () => {
      const body = await this.#sign({ method: EVALUATE_METHOD, params });
      return requestJson<Evaluation<Args>>(this.#url, '/v1/evaluate', { method: 'POST', body, signal });
    }, options);
  }

  /** Tells the hook how a tool of the agent's own ended, and asks what the model may see of its result. */
  async evaluateResult<Result>(
    toolName: string,
    { callId, result, isError, durationMs }: ToolOutcome<Result>,
    { signal }: CallOptions = {},
  ): Promise<ResultEvaluation<Result>> {
    const params = {
      tool_name: toolName,
      call_id: callId,
      result,
      is_error: isError,
      duration_ms: durationMs,
    };
    const body = await this.#sign({ method: EVALUATE_RESULT_METHOD, params });
    return requestJson(this.#url, '/v1/evaluate/result', { method: 'POST', body, signal });
  }

  /** Wraps a function so that it runs only if the hook allows it. Its arguments and its result are cleaned. */
  guard<Args extends object, Result>(
    toolName: string,
    run: (args: Args) => Result | PromiseLike<Result>,
    options?: HookOptions,
  ): (args: Args, forThisCall?: HookOptions) => Promise<Result> {
    return async (args, forThisCall) => {
      const merged = { ...options, ...forThisCall };
      const answer = await this.evaluate(toolName, args, merged);
      return runGuarded(answer, run, (outcome) => this.evaluateResult(toolName, outcome, merged));
    };
  }

  async #invoke<Result>(call: object, options?: CallOptions): Promise<Result> {
    return this.send(await this.#sign(call), options);
  }

  // The random id is what tells two equal calls in one second from a replay.
  #sign(call: object): Promise<string> {
    return signEnvelope(this.#token.credentials, { jsonrpc: '2.0', id: crypto.randomUUID(), ...call });
  }
}
