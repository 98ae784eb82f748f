import { Injectable } from '@nestjs/common';
import { type Bucket, Bus } from '#bus';
import { type CallTraits, decide, type Match, type Progress, stepSequences } from '#policy';
import { inlineProgressBucket, scopedId } from '#state';
import type { Claim, Claimant } from '../pipeline/claim.ts';
import type { Permit, Ruling } from '../pipeline/judgement.ts';
import type { ToolCall } from '../pipeline/tool-call.ts';

const MAX_RACES = 100;

interface Saved {
  progress: Progress;
  /** Of the last call. Replicas' clocks differ, and a session's time must not go back. */
  time: number;
}

/** Stops the call that would complete a chain with `enforce: inline`. Replicas take turns by compare-and-set. */
@Injectable()
export class InlineSequences implements Claimant {
  readonly #bucket: Bucket;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor(bus: Bus) {
    this.#bucket = inlineProgressBucket(bus);
  }

  appliesTo(permit: Permit): boolean {
    const sequences = permit.rulebook.policy?.inlineSequences;
    if (!sequences?.length) return false;
    const call = traitsOf(permit);
    return sequences.some(({ steps }) => steps.some((step) => step.meets(call)));
  }

  async claim({ caller: { session } }: ToolCall, permit: Permit): Promise<Claim> {
    const key = scopedId(session.workspace, session.id);
    const sequences = permit.rulebook.policy?.inlineSequences ?? [];
    let ruling: Ruling = permit;
    const undo = await this.#update(key, (saved) => {
      const time = Math.max(Date.now(), saved.time);
      const call = { ...traitsOf(permit), id: '', time };
      const { progress, matches, moved } = stepSequences(sequences, saved.progress, call);
      if (matches.length === 0) {
        ruling = permit;
        return moved ? { progress, time } : undefined;
      }
      ruling = this.#completing(key, permit, matches);
      // A chain stands until its last call is surely through: another call must not slip past meanwhile.
      const standing = Object.entries(saved.progress).filter(([chain]) => isAmong(matches, chain));
      return ruling.refusal
        ? undefined
        : { progress: { ...progress, ...Object.fromEntries(standing) }, time };
    });
    return { ruling, giveBack: undo };
  }

  /** Decides again, now that these rules take part in first-match order. */
  #completing(key: string, permit: Permit, matches: Match[]): Ruling {
    const judged = { ...permit.judged, completes: matches.map(({ sequence }) => sequence.rule.id) };
    const decision = decide(permit.rulebook.context, permit.rulebook.policy, judged);
    if (decision.refusal) return { ...permit, decision, refusal: decision.refusal };
    if (decision.unresolved.length > 0) throw new Error('a destination was not resolved');
    const startAfresh = ({ progress, time }: Saved) => ({
      progress: Object.fromEntries(Object.entries(progress).filter(([chain]) => !isAmong(matches, chain))),
      time,
    });
    // If this fails the chain stands, which lets nothing through.
    return {
      ...permit,
      judged,
      decision,
      confirm: () => this.#update(key, startAfresh).catch(() => undefined),
    };
  }

  /** Answers how to undo the change, which works only while no other has followed it. */
  #update(key: string, change: (saved: Saved) => Saved | undefined) {
    return this.#inTurn(key, async () => {
      const kv = await this.#bucket.kv();
      for (let races = 0; races < MAX_RACES; races++) {
        const entry = await kv.get(key).catch(() => this.#bucket.ensure().then(() => kv.get(key)));
        const saved = entry?.json<Saved>() ?? { progress: {}, time: 0 };
        const changed = change(saved);
        if (!changed) return undefined;
        const revision = await this.#bucket.swap(key, JSON.stringify(changed), entry?.revision ?? 0);
        if (revision) return () => this.#bucket.compareAndSet(key, JSON.stringify(saved), revision);
      }
      throw new Error('too many replicas are racing for one session');
    });
  }

  // A session's calls queue here, so that only replicas race.
  #inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#queues.get(key) ?? Promise.resolve()).then(work);
    const leave = () => this.#queues.get(key) === done && this.#queues.delete(key);
    const done: Promise<unknown> = result.then(leave, leave);
    this.#queues.set(key, done);
    return result;
  }
}

function traitsOf({ judged: { tool, skill }, decision }: Permit): CallTraits {
  return { stage: 'mcp', tool, skill, hasDestination: decision.hasDestination ?? false };
}

function isAmong(matches: Match[], chain: string): boolean {
  return matches.some(({ sequence }) => sequence.key === chain);
}
