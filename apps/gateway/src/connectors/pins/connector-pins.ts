import { Refusal } from '#refusal';
import { log, repeat, type Repeating } from '#runtime';
import { type PinEntry, scopedId, type ObservedTool, ObservedTools } from '#state';
import type { LiveState } from '../../state/live-state.ts';

export const TOOL_CHANGED = new Refusal(
  'TOOL_CHANGED',
  'The definition of this tool has changed, and nothing ran. It stays closed until an admin has reviewed it with `callward connectors`.',
);
export const NOT_PINNED = new Refusal(
  'UNAVAILABLE',
  'This tool is new and could not be pinned yet, so nothing ran. Try again shortly.',
);

/** A server that makes up new names without end must not fill every gateway's memory. */
const MAX_PINS = 10_000;
const BATCH_SIZE = 100;

/** Checks one connector's tools against their pins, and reports each new or changed definition to `control`. */
export class ConnectorPins {
  readonly #id: string;
  #listed: readonly ObservedTool[] = [];
  /** First definitions that `control` has not committed yet, by key. Kept here too, in case NATS is wiped. */
  readonly #provisional = new Map<string, ObservedTool>();
  #running = Promise.resolve();
  #next: Promise<void> | undefined;
  #full = false;
  readonly #reporting: Repeating;

  constructor(
    workspace: string,
    private readonly connector: string,
    private readonly state: LiveState,
    private readonly observedTools: ObservedTools,
  ) {
    this.#id = scopedId(workspace, connector);
    this.#reporting = repeat(`pinning the tools of ${connector}`, 1000, () => this.#queueReport());
  }

  /** Why this definition may not be listed or called now. */
  refusal({ key, digest }: ObservedTool): Refusal | undefined {
    const view = this.state.view();
    if (view instanceof Refusal) return view;
    const pin = view.pins(this.#id)?.get(key);
    if (pin) return pin.changes.length === 0 && this.#accepts(pin, digest) ? undefined : TOOL_CHANGED;
    const first = this.#provisional.get(key);
    if (!first) return NOT_PINNED;
    return first.digest === digest ? undefined : TOOL_CHANGED;
  }

  listed(tools: readonly ObservedTool[]): void {
    this.#listed = tools;
    void this.settle();
  }

  /** Resolves when NATS has been told of the present list, or could not be. */
  settle(): Promise<void> {
    return this.#queueReport().catch(() => undefined);
  }

  close(): Promise<void> {
    return this.#reporting.stop();
  }

  #accepts(pin: PinEntry, digest: string): boolean {
    return pin.digest === digest || pin.lagging[this.state.replicaId] === digest;
  }

  // One report runs at a time, and all who ask meanwhile share the next.
  #queueReport(): Promise<void> {
    return (this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      const report = this.#report();
      this.#running = report.catch(() => undefined);
      return report;
    }));
  }

  async #report(): Promise<void> {
    const view = this.state.view();
    if (view instanceof Refusal) return;
    const pins = view.pins(this.#id) ?? new Map<string, PinEntry>();
    const isUnreported = ({ key, digest }: ObservedTool) => {
      const pin = pins.get(key);
      return !pin || !(this.#accepts(pin, digest) || pin.changes.includes(digest));
    };
    for (const [key, first] of this.#provisional) if (!isUnreported(first)) this.#provisional.delete(key);
    const unreported = [...new Set([...this.#provisional.values(), ...this.#listed.filter(isUnreported)])];
    if (unreported.length === 0) return;

    const taken = new Set(await this.observedTools.places());
    const unpinned = [...this.#provisional.values()].filter(({ key }) => !pins.has(key));
    const fresh = unreported.filter(({ key }) => !pins.has(key) && !this.#provisional.has(key));
    const lost = unpinned.filter((first) => !taken.has(ObservedTools.firstPlace(first)));
    await inBatches(
      [...lost, ...this.#capToPinLimit(MAX_PINS - pins.size - unpinned.length, fresh)],
      async (tool) => {
        const first = await this.observedTools.leave(ObservedTools.firstPlace(tool), tool);
        if (first && !this.#provisional.has(tool.key)) this.#provisional.set(tool.key, first);
      },
    );

    const changes = unreported.filter((tool) => {
      const pinned = (pins.get(tool.key) ?? this.#provisional.get(tool.key))?.digest ?? tool.digest;
      return pinned !== tool.digest && !taken.has(ObservedTools.changePlace(tool));
    });
    await inBatches(changes, (tool) => this.observedTools.leave(ObservedTools.changePlace(tool), tool));
  }

  #capToPinLimit(slots: number, fresh: ObservedTool[]): ObservedTool[] {
    const full = fresh.length > Math.max(slots, 0);
    if (full && !this.#full) {
      log.error(
        { connector: this.connector },
        `connector has ${MAX_PINS} pins; its further tools stay closed`,
      );
    }
    this.#full = full;
    return fresh.slice(0, Math.max(slots, 0));
  }
}

async function inBatches(
  tools: ObservedTool[],
  send: (tool: ObservedTool) => Promise<unknown>,
): Promise<void> {
  for (let at = 0; at < tools.length; at += BATCH_SIZE)
    await Promise.all(tools.slice(at, at + BATCH_SIZE).map(send));
}
