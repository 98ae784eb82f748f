/** Runs `maxRunning` jobs at once, and at most `maxPerOwner` for one owner, so that one owner cannot take them all. */
export class JobQueue {
  readonly #running: string[] = [];
  readonly #waiting = new Set<{ owner: string; start(): void }>();

  constructor(
    private readonly maxRunning: number,
    private readonly maxPerOwner: number,
  ) {}

  /** Rejects if `signal` is aborted before the job's turn. */
  async run<T>(owner: string, signal: AbortSignal, job: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    await new Promise<void>((start, reject) => {
      const waiter = { owner, start };
      signal.addEventListener('abort', () => this.#waiting.delete(waiter) && reject(signal.reason));
      this.#waiting.add(waiter);
      this.#admit();
    });
    try {
      return await job();
    } finally {
      this.#running.splice(this.#running.indexOf(owner), 1);
      this.#admit();
    }
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      if (this.#running.length >= this.maxRunning) return;
      if (this.#running.filter((owner) => owner === waiter.owner).length >= this.maxPerOwner) continue;
      this.#waiting.delete(waiter);
      this.#running.push(waiter.owner);
      waiter.start();
    }
  }
}
