import { Injectable } from '@nestjs/common';
import { Bus, Ledger, Publisher, type Step } from '#bus';
import { newId } from '#events';
import { type CallTraits, decide, type Match, type Progress, stepSequences } from '#policy';
import { Refusal } from '#refusal';
import { inlineProgressBucket, scopedId } from '#state';
import { type Claim, type ClaimStep, refusePermit } from '../../claim.ts';
import type { Permit, Authorization } from '../../call-evaluator.ts';
import type { ToolCall } from '../../tool-call.ts';

const UNRESOLVED = new Refusal(
  'UNAVAILABLE',
  'A destination of this call was not resolved, and nothing ran.',
);

interface Saved {
  progress: Progress;
  /** Of the last call. Replicas' clocks differ, and a session's time must not go back. */
  time: number;
  /** Names the step that led here. */
  by?: string;
}

const NOTHING_YET: Saved = { progress: {}, time: 0 };

/** Stops the call that would complete a chain with `enforce: inline`. */
@Injectable()
export class InlineSequences implements ClaimStep {
  readonly #ledger: Ledger<Saved>;

  constructor(bus: Bus, publisher: Publisher) {
    this.#ledger = new Ledger(inlineProgressBucket(bus), publisher);
  }

  appliesTo(permit: Permit): boolean {
    const sequences = permit.effectivePolicy.policy?.inlineSequences;
    if (!sequences?.length) return false;
    const call = traitsOf(permit);
    return sequences.some(({ steps }) => steps.some((step) => step.meets(call)));
  }

  async claim({ caller: { session } }: ToolCall, permit: Permit): Promise<Claim> {
    const key = scopedId(session.workspace, session.id);
    const update = <Answer>(step: Step<Saved, Answer>) => this.#ledger.update(key, () => NOTHING_YET, step);
    const sequences = permit.effectivePolicy.policy?.inlineSequences ?? [];
    const by = newId();

    return update<Claim>((saved) => {
      const time = Math.max(Date.now(), saved.time);
      const call = { ...traitsOf(permit), id: '', time };
      const { progress, matches, moved } = stepSequences(sequences, saved.progress, call);
      // A step can be undone only while no other stands on it.
      const rollBack = () => update((now) => [now.by === by ? saved : now, undefined]);
      if (matches.length === 0)
        return moved
          ? [
              { progress, time, by },
              { authorization: permit, rollBack },
            ]
          : [saved, { authorization: permit }];

      const authorization = completing(permit, matches);
      if (authorization.refusal) return [saved, { authorization }];
      // A chain stands until its last call is surely through: another call must not slip past meanwhile.
      const currentPolicy = Object.entries(saved.progress).filter(([chain]) => isAmong(matches, chain));
      // If this fails the chain goes on standing, which lets nothing through.
      const confirm = () => update(startAfresh(matches)).catch(() => undefined);
      return [
        { progress: { ...progress, ...Object.fromEntries(currentPolicy) }, time, by },
        { authorization: { ...authorization, confirm }, rollBack },
      ];
    });
  }
}

/** Decides again, now that these rules take part in first-match order. */
function completing(permit: Permit, matches: Match[]): Authorization {
  const evaluated = { ...permit.evaluated, completes: matches.map(({ sequence }) => sequence.rule.id) };
  const decision = decide(permit.effectivePolicy.context, permit.effectivePolicy.policy, evaluated);
  if (decision.refusal) return { ...permit, decision, refusal: decision.refusal };
  return decision.unresolved.length > 0
    ? refusePermit(permit, UNRESOLVED)
    : { ...permit, evaluated, decision };
}

function startAfresh(matches: Match[]): Step<Saved, void> {
  return ({ progress, time }) => {
    const others = Object.entries(progress).filter(([chain]) => !isAmong(matches, chain));
    return [{ progress: Object.fromEntries(others), time }, undefined];
  };
}

function traitsOf({ evaluated: { tool, skill, emitted }, decision }: Permit): CallTraits {
  return {
    stage: emitted ? 'response' : 'mcp',
    tool,
    skill,
    hasDestination: decision.hasDestination ?? false,
  };
}

function isAmong(matches: Match[], chain: string): boolean {
  return matches.some(({ sequence }) => sequence.key === chain);
}
