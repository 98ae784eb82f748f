import type { Call } from '../call/call.ts';
import type { CallTraits, CompiledSequence } from './compile.ts';
import { type Progress, stepSequences } from './step.ts';

/** One session's progress in the inline sequences. It is stored as JSON. */
export interface Chains {
  progress: Progress;
  /** Of the last call that counted. Replicas' clocks differ, and a session's time must not go back. */
  time: number;
  /** How many calls have counted. A call's number is its id in `progress`. */
  count?: number;
}

export const NO_CHAINS: Chains = { progress: {}, time: 0 };

/** A call that completes a chain, by its number. */
export interface Completion {
  sequence: CompiledSequence;
  call: number;
}

/** The steps that a call meets, by the key of their sequence. */
export type StepsMet = Readonly<Record<string, readonly number[]>>;

export function traitsOf({ tool, skill, emitted }: Call, hasDestination = false): CallTraits {
  return { stage: emitted ? 'response' : 'mcp', tool, skill, hasDestination };
}

/** Undefined if the call meets none. */
export function stepsMet(sequences: readonly CompiledSequence[], call: CallTraits): StepsMet | undefined {
  let met: StepsMet | undefined;
  for (const { key, steps } of sequences) {
    const own = steps.flatMap((step, at) => (step.meets(call) ? at : []));
    if (own.length > 0) met = { ...met, [key]: own };
  }
  return met;
}

/** Counts a call. No chain restarts here, because the call may yet be exempt, held or given up. */
export function countCall(
  sequences: readonly CompiledSequence[],
  chains: Chains,
  call: Call,
  { hasDestination }: { hasDestination?: boolean },
  now: number,
): { next: Chains; completions: Completion[] } {
  const [time, count] = [Math.max(now, chains.time), (chains.count ?? 0) + 1];
  const counted = { ...traitsOf(call, hasDestination), id: String(count), time };
  const { progress, matches, moved } = stepSequences(sequences, chains.progress, counted, () => false);
  return {
    next: moved ? { progress, time, count } : chains,
    completions: matches.map(({ sequence }) => ({ sequence, call: count })),
  };
}

/** Counts input that reaches a tool after its call was counted, for the further `steps` that it meets. */
export function countSteps(
  sequences: readonly CompiledSequence[],
  chains: Chains,
  call: Call,
  steps: StepsMet,
  now: number,
): ReturnType<typeof countCall> {
  const narrowed = sequences.map((sequence) => ({
    ...sequence,
    steps: sequence.steps.map(({ count }, at) => ({
      count,
      meets: () => steps[sequence.key]?.includes(at) ?? false,
    })),
  }));
  return countCall(narrowed, chains, call, {}, now);
}

/** Forgets a chain up to the call that completed it. Calls that came while that one ran still count. */
export function restartChain(chains: Chains, { sequence: { key }, call }: Completion): Chains {
  const later = (chains.progress[key] ?? []).map((links = []) =>
    links.filter(([id, , [first = id]]) => Number(first) > call),
  );
  return { ...chains, progress: { ...chains.progress, [key]: later } };
}
