import { setTimeout as sleep } from 'node:timers/promises';
import { log } from './log.ts';
import { isInScope, serviceScope } from './service-scope.ts';

/** At first, a failure usually means only that a connection is still being made. */
const STARTING_MS = 2000;

/** Each new cause of failure is logged, but only up to this many, as an error's text may differ every time. */
const MAX_CAUSES = 5;

export interface Repeating {
  /** Resolves when the current round has ended. */
  stop(): Promise<void>;
}

/** Some rounds end only on failure, so one that has run for this long counts as recovered. */
const RECOVERED_MS = 10_000;

const failed = new Map<AbortSignal, { job: string; until: number; owner?: string }>();

/** The jobs whose last round failed, unless the next has been running for a while. */
export function failingJobs(): string[] {
  const failing = [...failed.values()].filter(
    ({ until, owner }) => performance.now() < until && isInScope(owner),
  );
  return [...new Set(failing.map(({ job }) => job))];
}

/** Runs `round` now, and again `pauseMs` after each end. Each cause in a run of failures is logged once, as is its end. */
export function repeat(
  job: string,
  pauseMs: number,
  round: (stopped: AbortSignal) => Promise<void>,
): Repeating {
  const stopping = new AbortController();
  const { signal } = stopping;
  const ended = (async () => {
    const quietUntil = performance.now() + STARTING_MS;
    const causes = new Set<string>();
    while (!signal.aborted) {
      try {
        await round(signal);
        if (causes.size > 0) log.info(`${job}: working again`);
        causes.clear();
        failed.delete(signal);
      } catch (err) {
        const until = performance.now() + pauseMs + RECOVERED_MS;
        failed.set(signal, { job, until, owner: serviceScope.getStore() });
        const isNews = causes.size < MAX_CAUSES && !causes.has(String(err));
        if (isNews && !signal.aborted && performance.now() > quietUntil) {
          log.warn({ err }, `${job}: failed, and will be tried again`);
          causes.add(String(err));
        }
      }
      await pause(pauseMs, signal);
    }
    failed.delete(signal);
  })();
  return {
    stop() {
      stopping.abort();
      return ended;
    },
  };
}

/** Tries `attempt` until it works. This is what lets services and stores start in any order. */
export function untilDone<T>(job: string, attempt: () => Promise<T>): Promise<T> {
  return new Promise((resolve) => {
    const trying = repeat(job, 100, async () => {
      resolve(await attempt());
      void trying.stop();
    });
  });
}

/** Waits `ms`, or until `stopped` if that is sooner. */
export function pause(ms: number, stopped: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal: stopped }).catch(() => undefined);
}
