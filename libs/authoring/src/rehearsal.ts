import {
  type Call,
  type CompiledContext,
  type CompiledPolicy,
  decide,
  type Decision,
  type Match,
  pastCap,
  type Progress,
  stepSequences,
} from '#policy';
import type { PricedCall } from './tool-catalog.ts';

export interface Rehearsed {
  /** The call as it was last decided. */
  call: Call;
  decision: Decision;
  /** Whether a cap gave the verdict. */
  capped: boolean;
  /** The sequences that the call completes, or would if it ran. */
  matches: Match[];
  /** Counts the call as one that ran. */
  run(): void;
}

/** One session on paper. It keeps the spend and the chains that gateways keep in NATS, and asks in their order. */
export class Rehearsal {
  #spent = 0;
  #progress: Progress = {};
  #time = 0;

  constructor(
    private readonly context: CompiledContext,
    private readonly policy: CompiledPolicy | undefined,
  ) {}

  /** `hasDestination` is for a call whose arguments are not at hand. */
  inUse({ call, microcents }: PricedCall, time: number, hasDestination?: boolean): Rehearsed {
    const { context, policy } = this;
    this.#time = Math.max(this.#time, time);
    let decision = decide(context, policy, call);
    const { progress, matches } = stepSequences(policy?.sequences ?? [], this.#progress, {
      id: '',
      time: this.#time,
      stage: 'mcp',
      tool: call.tool,
      skill: call.skill,
      hasDestination: hasDestination ?? decision.hasDestination ?? false,
    });
    const run = () => {
      this.#spent += microcents;
      this.#progress = progress;
    };
    if (decision.refusal) return { call, decision, capped: false, matches: [], run };

    const { cap } = decision;
    const capped = cap !== undefined && this.#spent + microcents > cap.microcents;
    if (capped) decision = { ...decision, ...pastCap(cap) };
    if (decision.verdict === 'deny') return { call, decision, capped, matches: [], run };

    const completes = matches.flatMap(({ sequence }) => (sequence.inline ? sequence.rule.id : []));
    if (completes.length === 0) return { call, decision, capped, matches, run };
    const completing = { ...call, completes };
    return { call: completing, decision: decide(context, policy, completing), capped: false, matches, run };
  }
}
