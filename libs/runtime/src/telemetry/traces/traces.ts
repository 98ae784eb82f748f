import { readSampling } from './settings.ts';

export type Attributes = Record<string, string | number | undefined>;

/** A span that has begun. Times are those of `performance.now()`. */
export interface OpenSpan {
  /** Names this span to the next service, in W3C's form. */
  readonly traceparent: string;
  /** Begins a part of the work, or a request to another service. */
  part(name: string, at: number, kind?: 'request'): OpenSpan;
  end(at: number, ending?: SpanEnding): void;
}

export interface SpanEnding {
  /** Replaces the one that it began with. */
  name?: string;
  attributes: Attributes;
  /** The kind of failure, if it was one. */
  error?: string;
}

export interface Tracing {
  openSpan(name: string, at: number, parents: unknown[]): OpenSpan;
  /** Sends the spans that are waiting. */
  stop(): Promise<void>;
}

let tracing: Tracing | undefined;

/** Loads the SDK, if the environment says where traces go. */
export async function startTraces(service: string): Promise<Pick<Tracing, 'stop'> | undefined> {
  const sampling = readSampling(process.env);
  if (sampling) tracing = (await import('./sdk.ts')).startSdk(service, sampling);
  return tracing;
}

/**
 * Begins the span of a request, or answers nothing if traces are off. `parents` are the `traceparent`s that came with
 * it, unchecked: the first that is valid counts.
 */
export function openSpan(name: string, at: number, ...parents: unknown[]): OpenSpan | undefined {
  return tracing?.openSpan(name, at, parents);
}
