import type { JsonObject } from '#json';
import type { ArgumentCheck } from './argument-check.ts';

export interface Call {
  tool: string;
  args: JsonObject;
  /** The skill that the config says owns the tool. */
  skill?: string;
  inputSchema?: JsonObject;
  checkArguments?: ArgumentCheck;
  /** From the tool's settings: the only arguments that hold destinations. */
  destinationArgs?: readonly string[];
  /** From the tool's settings: hosts or URLs that every call reaches. */
  destinations?: readonly string[];
  /** What the call adds to the session's spend. */
  microcents?: number;
  /** Set if a model has only emitted the call: stage `response`. A `governed` tool is evaluated again when it runs. */
  emitted?: { governed: boolean };
  /** The ids of the rules whose inline sequence this call would complete. */
  completes?: readonly number[];
  /** On a second pass: the addresses of the names that the first left `unresolved`. */
  addresses?: ReadonlyMap<string, readonly string[]>;
}
