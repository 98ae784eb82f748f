import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { timeNow } from '#events';
import { Problem, repeat, type Repeating } from '#runtime';
import { type ObservedTool, ObservedTools } from '#state';
import { type Change, lock, Outbox } from '#store';
import { diff } from './diff.ts';
import { idOf, pinsById, savePins } from './pin-records.ts';
import { type Pin, withObserved } from './pin.ts';

/** Neither calls nor operators wait for this: gateways agree through NATS, and the API collects before it answers. */
const LOOK_EVERY_MS = 2000;
const AT_ONCE = 250;

/** Commits the definitions that gateways have observed: a tool's first definition as its pin, and any other as a change. */
@Injectable()
export class PinCollector implements BeforeApplicationShutdown {
  readonly #observedTools: ObservedTools;
  readonly #collecting: Repeating;

  constructor(
    bus: Bus,
    private readonly outbox: Outbox,
  ) {
    this.#observedTools = new ObservedTools(bus);
    this.#collecting = repeat('collecting tool definitions', LOOK_EVERY_MS, () => this.collect());
  }

  /** Any number may run at once: committing an observation twice changes nothing. */
  async collect(): Promise<void> {
    const places = await this.#observedTools.places();
    for (let at = 0; at < places.length; at += AT_ONCE) {
      const batch = places.slice(at, at + AT_ONCE);
      const problem = await this.outbox.write(async (change) => {
        await lock(change.tx, 'pins');
        // Read under the lock, so that what has been committed and accepted meanwhile is not taken for a change.
        const observedTools = await Promise.all(batch.map((place) => this.#observedTools.read(place)));
        await commit(
          change,
          observedTools.filter((each) => each !== undefined),
        );
      });
      if (problem instanceof Problem) throw new Error(problem.detail);
      // Every replica now knows the pin. Deleting the entry sooner would let another definition be pinned as the first.
      await Promise.all(batch.map((place) => this.#observedTools.remove(place)));
    }
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.#collecting.stop();
  }
}

async function commit(change: Change, observedTools: ObservedTool[]): Promise<void> {
  const stored = new Map((await pinsById(change.tx, observedTools.map(idOf))).map((pin) => [idOf(pin), pin]));
  const updated = new Map<string, Pin>();
  for (const observed of observedTools) {
    const id = idOf(observed);
    const before = updated.get(id) ?? stored.get(id);
    const pin = withObserved(before, observed, timeNow());
    if (!pin) continue;
    updated.set(id, pin);
    if (!before) continue;
    const paths = diff(pin.pinned.definition, observed.definition).map(({ path }) => path.slice(0, 200));
    change.emit({
      type: 'ToolDefinitionChanged',
      workspace: pin.workspace,
      tool_name: `${pin.connector}.${pin.name}`,
      definition_digest: observed.digest,
      fields: paths.slice(0, 20),
    });
  }
  await savePins(change, [...updated.values()]);
}
