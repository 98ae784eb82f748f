import type { JsonObject } from '#json';
import type { Effect } from '../action/action.ts';
import type { ProgramEntries } from '../action/programs/schema.ts';
import type { Conversation } from '../flow/conversation.ts';
import type { ArgumentCheck } from './argument-check.ts';

/** Where Callward is installed, on the machine where the tool runs. Paths are absolute. */
export interface Installation {
  /** What `~` stands for. */
  home?: string;
  /** Callward's own files and folders, such as its config and data folder. An agent may not touch them. */
  paths?: readonly string[];
  /** The settings files that install its hooks. An agent may read them, but not change them. */
  hookSettings?: readonly string[];
  /** The ports that it listens on at loopback. */
  ports?: readonly number[];
}

export interface Call {
  tool: string;
  args: JsonObject;
  /** The skill that the config says owns the tool. */
  skill?: string;
  /** The absolute path of the folder that the call runs in, which counts as the project. */
  cwd?: string;
  /** Set if `cwd` was worked out from how a server is launched. No allowlist relies on that. */
  cwdIsGuess?: boolean;
  installation?: Installation;
  /** Where Callward shares the tool's disk: for each path of the call's action that exists, its name with links resolved. */
  realPaths?: {
    get(path: string): string | undefined;
    /** As `get`, but it does not try the other folders that a server may start a relative path from. */
    linked?(path: string): string | undefined;
    /** Whether a `.gitignore` of the project names this folder. */
    isIgnored?(path: string): boolean;
  };
  /** What the config adds to the table of programs. */
  programs?: ProgramEntries;
  /** From the tool's settings. */
  effect?: Effect;
  returns?: readonly string[];
  targetArgs?: readonly string[];
  trustedFields?: readonly string[];
  /** The destination that the agent named on the hook. It is among `destinations` too. */
  namedDestination?: string;
  /** What flow rules read. Without it, the conversation has no label and no known target. */
  conversation?: Conversation;
  /** Set if the hook has decided this very call, and by which rule. Flow rules then answer as they did. */
  decidedBefore?: { ruleId: number | undefined };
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
