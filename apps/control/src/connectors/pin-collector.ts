import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Bus } from '#bus';
import { timeNow } from '#events';
import { type Change, Outbox } from '#outbox';
import { type Sighting, Sightings } from '#pins';
import { Problem, repeat, type Repeating } from '#service';
import { lock } from '#store';
import { diff } from './diff.ts';
import { idOf, pinsById, savePins } from './pin-records.ts';
import { type Pin, withSighting } from './pin.ts';

const LOOK_EVERY_MS = 250;
const AT_ONCE = 250;

/** Commits what gateways have sighted: a tool's first definition as its pin, and any other as a change. */
@Injectable()
export class PinCollector implements BeforeApplicationShutdown {
  readonly #sightings: Sightings;
  readonly #collecting: Repeating;

  constructor(
    bus: Bus,
    private readonly outbox: Outbox,
  ) {
    this.#sightings = new Sightings(bus);
    this.#collecting = repeat('collecting tool definitions', LOOK_EVERY_MS, () => this.collect());
  }

  /** Any number may run at once: a sighting that is committed twice is no news the second time. */
  async collect(): Promise<void> {
    const places = await this.#sightings.places();
    for (let at = 0; at < places.length; at += AT_ONCE) {
      const batch = places.slice(at, at + AT_ONCE);
      const problem = await this.outbox.write(async (change) => {
        await lock(change.tx, 'pins');
        // Read under the lock, so that what has been committed and accepted meanwhile is not taken for a change.
        const sightings = await Promise.all(batch.map((place) => this.#sightings.read(place)));
        await commit(
          change,
          sightings.filter((each) => each !== undefined),
        );
      });
      if (problem instanceof Problem) throw new Error(problem.detail);
      // Only now does every replica know the pin. A place that was freed sooner could be claimed afresh.
      await Promise.all(batch.map((place) => this.#sightings.remove(place)));
    }
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.#collecting.stop();
  }
}

async function commit(change: Change, sightings: Sighting[]): Promise<void> {
  const stored = new Map((await pinsById(change.tx, sightings.map(idOf))).map((pin) => [idOf(pin), pin]));
  const updated = new Map<string, Pin>();
  for (const sighting of sightings) {
    const id = idOf(sighting);
    const before = updated.get(id) ?? stored.get(id);
    const pin = withSighting(before, sighting, timeNow());
    if (!pin) continue;
    updated.set(id, pin);
    if (!before) continue;
    const paths = diff(pin.pinned.definition, sighting.definition).map(({ path }) => path.slice(0, 200));
    change.emit({
      type: 'ToolDefinitionChanged',
      workspace: pin.workspace,
      tool_name: `${pin.connector}.${pin.name}`,
      definition_digest: sighting.digest,
      fields: paths.slice(0, 20),
    });
  }
  await savePins(change, [...updated.values()]);
}
