const BURST_MS = 1000;
const CALM_MS = 500;
const IDLE_MS = 50;

/** Tells a burst, which is worked off, from more calls than the gateway can keep up with. */
export class Backlog {
  #overSince = 0;
  #lastOver = -Infinity;
  #idleAtLastOver = 0;

  /** `idleMs` says how long the event loop has had nothing to do, in all. */
  constructor(
    private readonly most: number,
    private readonly idleMs = () => performance.nodeTiming.idleTime,
  ) {}

  /** `waiting` is how many calls wait for their decision to be stored. */
  isOverloaded(waiting: number): boolean {
    if (waiting < this.most) return false;
    const [time, idle] = [performance.now(), this.idleMs()];
    // The count drops with each batch of acknowledgements, so only a calm of some length, or a rest, ends an overload.
    if (time - this.#lastOver > CALM_MS || idle - this.#idleAtLastOver > IDLE_MS) this.#overSince = time;
    this.#idleAtLastOver = idle;
    this.#lastOver = time;
    return time - this.#overSince > BURST_MS;
  }
}
