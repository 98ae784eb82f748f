import type { AuditEvent } from '#events';
import type { JsonObject } from '#json';
import type { Call, Decision, StepsMet } from '#policy';
import type { Refusal } from '#refusal';
import type { ResultOptions } from '#results';
import type { Tool } from '../connectors/index.ts';
import type { EffectivePolicy } from '../state/gateway-view.ts';
import type { ExtraInputDecision } from './large-calls.ts';
import type { ToolReply } from './tool-call.ts';

interface Reasons {
  skill?: string;
  /** Of a model request: the offered tool that was denied, or in shadow mode would have been. */
  offeredTool?: string;
  effectivePolicy?: EffectivePolicy;
  decision?: Decision;
  approval?: { id: string; isNew: boolean };
  annotations?: AuditEvent['annotations'];
}

export interface Permit extends Reasons {
  refusal?: undefined;
  sessionId: string;
  tool: Tool;
  /** The call as `decide` saw it. */
  evaluated: Call;
  effectivePolicy: EffectivePolicy;
  decision: Decision;
  /** What the call adds to the session's spend. */
  microcents: number;
  /** What the call answers to the questions of the round before, cleaned. */
  answers?: JsonObject;
  /** The inline sequence steps that those answers meet, and the call itself does not. */
  answerSteps?: StepsMet;
  /** Its id among the running calls that inline sequences keep in order. */
  runningId?: string;
  /** How the agent's own keys of `_meta` were decided beside `call`. */
  meta?: { call: Call; checked: ExtraInputDecision };
  /** What the agent asked of the result. */
  resultOptions?: ResultOptions;
  /** Hands the tool's answer to the middleware, and gives what that makes of it. On the hook there is none. */
  review?: (answer?: ToolReply | Refusal) => Promise<ToolReply | Refusal | undefined>;
  /** Set once the call has claimed something. */
  rollBack?: Rollback;
  /** Call it in place of `rollBack` once the tool may have run, or the agent is told to run it. It never rejects. */
  complete?: () => Promise<void>;
}

/** What the permits of tool calls and of model requests have in common. */
export type BasePermit = Omit<Permit, 'sessionId' | 'tool' | 'evaluated'>;

export interface Refused extends Reasons {
  refusal: Refusal;
  /** Of a call that has just been held. Resolves `true` if the hold ended within the time that a call may wait. */
  wait?: () => Promise<boolean>;
}

/** What was decided about a call, with the reasons for its event. */
export type Authorization = Permit | Refused;

/** Returns what a call took, because the call will not run. If that fails the claim leaks, which grants nothing. */
export type Rollback = () => Promise<unknown>;
