import type { JsonObject } from '#json';

/** The JSON-RPC method of an envelope for the evaluate hook. */
export const EVALUATE_METHOD = 'tools/evaluate';

/** The answer of the evaluate hook. An allowed tool is to run with these `args`, which are the cleaned ones. */
export type Evaluation<Args = JsonObject> = { verdict: string; reason: string } & (
  | { allowed: true; args: Args }
  | { allowed: false; args: null; code: number; approval_id?: string; details: Record<string, unknown> }
);
