import type { JsonObject } from '#json';
import type { Refusal } from '#refusal';
import type { OutputLimit } from './output-limit.ts';
import type { Turn } from './turn.ts';

export interface OfferedTool {
  name: string;
  /** The provider runs it, so no call of it can be stopped later. */
  hosted: boolean;
}

/** A refusal stands for something that may give the model a tool, and cannot be inspected. */
export type Offer = OfferedTool | Refusal;

export interface EmittedCall {
  name: string;
  /** A refusal if they cannot be read. */
  args: JsonObject | Refusal;
}

/** Answers the arguments to release, which are the call's own object unless they were cleaned. */
export type Judge = (call: EmittedCall) => Promise<JsonObject | Refusal>;

/** In tokens, as far as the provider has reported them. */
export interface Usage {
  input?: number;
  output?: number;
  /** The shares of those totals for which the provider names a model, such as an advisor or a fallback. */
  byModel?: { model: string; input: number; output: number }[];
}

/** A server-sent event. `text` is its data as it came, and is left out once `data` has changed. */
export interface StreamEvent {
  name?: string;
  data: JsonObject;
  text?: string;
}

export type Send = (event: StreamEvent) => void;

export interface StreamAdapter {
  /** The next event is given only when this one is done with. */
  take(event: StreamEvent): void | Promise<void>;
  /** Whether the reply has come to its proper end. */
  readonly isWhole: boolean;
  readonly isHolding: boolean;
}

/** What is particular to one wire format. */
export interface Format {
  offers(request: JsonObject): Offer[];
  /** Where the provider keeps the conversation that the request goes on with. */
  continues?(request: JsonObject): string | undefined;
  /** The fields to set on the request. `owed` are the answers to calls that its client never saw. */
  amend?(request: JsonObject, owed: JsonObject[]): JsonObject | undefined;
  outputLimit(request: JsonObject): OutputLimit;
  /** The fields to set, so that no reply is longer than `tokens`. */
  limitOutput(request: JsonObject, tokens: number): JsonObject;
  /** Judges the calls of a reply that is not streamed, and changes it in place. */
  filter(reply: JsonObject, turn: Turn): Promise<void>;
  stream(turn: Turn, send: Send): StreamAdapter;
  /** The event on which the vendor's clients throw. */
  failure(refusal: Refusal): StreamEvent;
}
