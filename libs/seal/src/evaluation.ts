import type { Json, JsonObject } from '#json';

/** The JSON-RPC methods of envelopes for the evaluate hook: before a tool runs, and after. */
export const EVALUATE_METHOD = 'tools/evaluate';
export const EVALUATE_RESULT_METHOD = 'tools/evaluate_result';

/** How `callward hook` and `callward connect` mark their sessions. An agent cannot choose its own `wid`. */
export const HOOK_WID = 'callward-hook';
export const CONNECT_WID = 'callward-connect';

interface Verdict {
  verdict: string;
  reason: string;
}

interface Refused {
  allowed: false;
  code: number;
  details: Record<string, unknown>;
}

interface Allowed<Args> {
  allowed: true;
  /** Run the tool with these, which are the cleaned ones. */
  args: Args;
  /** Send it back with the result. */
  call_id: string;
  /** Whether a rule or a presenter reads this tool's results. If not, the result itself need not be sent. */
  checks_result: boolean;
}

/** The answer of the evaluate hook before a tool runs. */
export type Evaluation<Args = JsonObject> = Verdict &
  (Allowed<Args> | (Refused & { args: null; approval_id?: string }));

/** The answer after it has run. `result` is there only if it was changed. */
export type ResultEvaluation<Result = Json> = Verdict & ({ allowed: true; result?: Result } | Refused);
