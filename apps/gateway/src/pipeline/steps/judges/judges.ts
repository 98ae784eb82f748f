import { hash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { type Json, stringifyJson } from '#json';
import { maskCredentials } from '#redaction';
import type { Panel } from '#results';
import { log } from '#runtime';
import { GatewaySettings } from '../../../settings.ts';
import { askModel } from './judge.ts';
import { promptFor, readVerdict, type TOPICS, type JudgeVerdict } from './prompt.ts';

const MAX_IN_FLIGHT = 256;
const WARN_EVERY_MS = 10_000;

type Topic = keyof typeof TOPICS;

/** Asks the LLM judges, for the input firewall and the prompt firewall. */
@Injectable()
export class Judges {
  /** Caches promises, so that equal questions in flight are asked once. Failures are not kept. */
  readonly #verdicts = new LRUCache<string, Promise<JudgeVerdict | undefined>>({ max: 10_000, ttl: 600_000 });
  readonly #warned = new LRUCache<string, true>({ max: 100, ttl: WARN_EVERY_MS });
  readonly #asked = new Map<string, number>();

  constructor(private readonly settings: GatewaySettings) {
    settings.onReload(({ judges }) => () => {
      if (!isDeepStrictEqual(judges, settings.current.judges)) this.#verdicts.clear();
    });
  }

  /** Returns `undefined` if the judges gave no verdict, which means neither safe nor unsafe. */
  async judge({ judges, strategy }: Panel, topic: Topic, value: Json): Promise<JudgeVerdict | undefined> {
    const subject = stringifyJson(maskCredentials(value));
    const digest = hash('sha256', subject);
    const ask = (name: string) =>
      this.#cached(`${name} ${topic} ${digest}`, () => this.#ask(name, topic, subject));

    if (strategy === 'fallback') {
      for (const name of judges) {
        const verdict = await ask(name);
        if (verdict) return verdict;
      }
      return undefined;
    }
    const verdicts = await Promise.all(judges.map(ask));
    const unsafe = verdicts.find((verdict) => verdict?.safe === false);
    if (unsafe || verdicts.includes(undefined)) return unsafe;
    return { safe: true, threats: verdicts.flatMap((verdict) => verdict?.threats ?? []) };
  }

  async #cached(
    key: string,
    ask: () => Promise<JudgeVerdict | undefined>,
  ): Promise<JudgeVerdict | undefined> {
    const known = this.#verdicts.get(key);
    if (known) return known;
    const asked = ask();
    this.#verdicts.set(key, asked);
    if (!(await asked)) this.#verdicts.delete(key);
    return asked;
  }

  async #ask(name: string, topic: Topic, subject: string): Promise<JudgeVerdict | undefined> {
    const judge = this.settings.current.judges[name];
    const inFlight = this.#count(name, 1);
    try {
      if (!judge) throw new Error('the config does not define it');
      if (inFlight > MAX_IN_FLIGHT) throw new Error('it has too many questions waiting');
      // A server may drop the end of a long prompt silently, and so judge only its harmless start.
      if (subject.length > judge.max_chars) throw new Error('the text is longer than its max_chars');
      const prompt = promptFor(topic, subject);
      return readVerdict(await askModel(judge, prompt), prompt);
    } catch (err) {
      if (!this.#warned.has(name)) {
        this.#warned.set(name, true);
        log.warn({ judge: name, err }, 'a judge gave no verdict');
      }
      return undefined;
    } finally {
      this.#count(name, -1);
    }
  }

  #count(name: string, change: number): number {
    const count = (this.#asked.get(name) ?? 0) + change;
    this.#asked.set(name, count);
    return count;
  }
}
