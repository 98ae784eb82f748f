import type { CallTraits, CompiledSequence } from './compile.ts';

export interface SequenceCall extends CallTraits {
  id: string;
  /** In milliseconds. It never goes back within a session. */
  time: number;
}

/** A call that met a step, when the chain that leads to it began, and that chain's calls for earlier steps. */
type Link = readonly [call: string, start: number, before: readonly string[]];

/**
 * For each step, the last `count` calls that met it. Each follows the chain that began latest, so an early call
 * that has aged out never hides a later chain.
 */
type Chain = readonly (readonly Link[] | undefined)[];

/** How far one session has come in each sequence, by its key. It is plain JSON. */
export type Progress = Readonly<Record<string, Chain>>;

export interface Match {
  sequence: CompiledSequence;
  /** One for each step and count, in order. */
  callIds: string[];
}

const NO_CALLS: readonly string[] = [];

/** Takes one call into a session's progress. After a match, that sequence starts afresh if `restarts` says so. */
export function stepSequences(
  sequences: readonly CompiledSequence[],
  before: Progress,
  call: SequenceCall,
  restarts: (sequence: CompiledSequence) => boolean = () => true,
): { progress: Progress; matches: Match[]; moved: boolean } {
  const progress: Record<string, Chain> = {};
  const matches: Match[] = [];
  let moved = false;
  for (const sequence of sequences) {
    const old = before[sequence.key];
    const chain = extend(sequence, old, call);
    if (!chain) continue;
    const last = sequence.steps.length - 1;
    const isNew = chain[last] !== old?.[last] && sequence.mayComplete(call);
    const whole = isNew ? through(sequence, chain, last, call.time) : undefined;
    if (whole) matches.push({ sequence, callIds: whole.calls });
    if (!whole || !restarts(sequence)) progress[sequence.key] = chain;
    moved ||= chain !== old;
  }
  return { progress, matches, moved };
}

/** The time after which no call could make use of this progress. */
export function endOfProgress(sequences: readonly CompiledSequence[], progress: Progress): number {
  let end = 0;
  for (const { key, windowMs } of sequences) {
    const newest = progress[key]?.[0]?.at(-1);
    if (newest) end = Math.max(end, newest[1] + windowMs);
  }
  return end;
}

// Each step reads the chain as it was before this call, so one call never serves two steps.
function extend(sequence: CompiledSequence, old: Chain | undefined, call: SequenceCall): Chain | undefined {
  let chain = old;
  for (const [at, step] of sequence.steps.entries()) {
    if (at > 0 && !old?.[at - 1]) break;
    if (!step.meets(call)) continue;
    const head = at === 0 ? { start: call.time, calls: NO_CALLS } : through(sequence, old, at - 1, call.time);
    if (!head) continue;
    const link: Link = [call.id, head.start, head.calls];
    chain = (chain ?? []).toSpliced(at, 1, [...(old?.[at] ?? []), link].slice(-step.count));
  }
  return chain;
}

/** The latest chain that meets the steps up to `at`, if it began within the window. */
function through({ steps, windowMs }: CompiledSequence, chain: Chain | undefined, at: number, now: number) {
  const links = chain?.[at];
  if (!links?.[0] || links.length !== steps[at]?.count) return undefined;
  const [, start, before] = links[0];
  return now - start > windowMs ? undefined : { start, calls: [...before, ...links.map(([call]) => call)] };
}
