import { Injectable } from '@nestjs/common';
import { Bus, Ledger, Publisher, type Step } from '#bus';
import { newId } from '#events';
import { type CallTraits, decide, type Match, type Progress, stepSequences } from '#policy';
import { Refusal } from '#seal';
import { inlineProgressBucket, scopedId } from '#state';
import { type Claim, type Claimant, refusedAfterAll } from '../pipeline/claim.ts';
import type { Permit, Ruling } from '../pipeline/judgement.ts';
import type { ToolCall } from '../pipeline/tool-call.ts';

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
export class InlineSequences implements Claimant {
  readonly #ledger: Ledger<Saved>;

  constructor(bus: Bus, publisher: Publisher) {
    this.#ledger = new Ledger(inlineProgressBucket(bus), publisher);
  }

  appliesTo(permit: Permit): boolean {
    const sequences = permit.rulebook.policy?.inlineSequences;
    if (!sequences?.length) return false;
    const call = traitsOf(permit);
    return sequences.some(({ steps }) => steps.some((step) => step.meets(call)));
  }

  async claim({ caller: { session } }: ToolCall, permit: Permit): Promise<Claim> {
    const key = scopedId(session.workspace, session.id);
    const update = <Answer>(step: Step<Saved, Answer>) => this.#ledger.update(key, () => NOTHING_YET, step);
    const sequences = permit.rulebook.policy?.inlineSequences ?? [];
    const by = newId();

    return update<Claim>((saved) => {
      const time = Math.max(Date.now(), saved.time);
      const call = { ...traitsOf(permit), id: '', time };
      const { progress, matches, moved } = stepSequences(sequences, saved.progress, call);
      // A step can be undone only while no other stands on it.
      const giveBack = () => update((now) => [now.by === by ? saved : now, undefined]);
      if (matches.length === 0)
        return moved
          ? [
              { progress, time, by },
              { ruling: permit, giveBack },
            ]
          : [saved, { ruling: permit }];

      const ruling = completing(permit, matches);
      if (ruling.refusal) return [saved, { ruling }];
      // A chain stands until its last call is surely through: another call must not slip past meanwhile.
      const standing = Object.entries(saved.progress).filter(([chain]) => isAmong(matches, chain));
      // If this fails the chain goes on standing, which lets nothing through.
      const confirm = () => update(startAfresh(matches)).catch(() => undefined);
      return [
        { progress: { ...progress, ...Object.fromEntries(standing) }, time, by },
        { ruling: { ...ruling, confirm }, giveBack },
      ];
    });
  }
}

/** Decides again, now that these rules take part in first-match order. */
function completing(permit: Permit, matches: Match[]): Ruling {
  const judged = { ...permit.judged, completes: matches.map(({ sequence }) => sequence.rule.id) };
  const decision = decide(permit.rulebook.context, permit.rulebook.policy, judged);
  if (decision.refusal) return { ...permit, decision, refusal: decision.refusal };
  return decision.unresolved.length > 0
    ? refusedAfterAll(permit, UNRESOLVED)
    : { ...permit, judged, decision };
}

function startAfresh(matches: Match[]): Step<Saved, void> {
  return ({ progress, time }) => {
    const others = Object.entries(progress).filter(([chain]) => !isAmong(matches, chain));
    return [{ progress: Object.fromEntries(others), time }, undefined];
  };
}

function traitsOf({ judged: { tool, skill, emitted }, decision }: Permit): CallTraits {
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
