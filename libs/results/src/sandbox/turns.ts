/** Lets `most` jobs run at once, and at most `mostEach` for one owner, so that one owner cannot take them all. */
export class Turns {
  readonly #running: string[] = [];
  readonly #waiting = new Set<{ owner: string; begin(): void }>();

  constructor(
    private readonly most: number,
    private readonly mostEach: number,
  ) {}

  /** Rejects if `signal` is aborted before the job's turn. */
  async take<T>(owner: string, signal: AbortSignal, job: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    await new Promise<void>((begin, giveUp) => {
      const turn = { owner, begin };
      signal.addEventListener('abort', () => this.#waiting.delete(turn) && giveUp(signal.reason));
      this.#waiting.add(turn);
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
    for (const turn of this.#waiting) {
      if (this.#running.length >= this.most) return;
      if (this.#running.filter((owner) => owner === turn.owner).length >= this.mostEach) continue;
      this.#waiting.delete(turn);
      this.#running.push(turn.owner);
      turn.begin();
    }
  }
}
