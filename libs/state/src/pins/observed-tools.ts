import { Bucket, type Bus } from '#bus';
import { parseJson, stringifyJson } from '#json';
import { MAX_DEFINITION_DEPTH, type ObservedTool } from './observed-tool.ts';

const FIRST = 'first.';

/**
 * Where definitions wait in NATS until `control` has committed them. A tool has one place for its first
 * definition, so all replicas agree on that one even while `control` is down.
 */
export class ObservedTools {
  readonly #bucket: Bucket;

  constructor(bus: Bus) {
    this.#bucket = new Bucket(bus, 'callward_sightings');
  }

  static firstPlace({ workspace, connector, key }: ObservedTool): string {
    return `${FIRST}${workspace}.${connector}.${key}`;
  }

  static changePlace({ workspace, connector, key, digest }: ObservedTool): string {
    return `change.${workspace}.${connector}.${key}.${digest}`;
  }

  /** The places that are taken, those of first definitions before those of changes. */
  async places(): Promise<string[]> {
    const places = await this.#bucket.keys().catch(async () => {
      await this.#bucket.ensure();
      return this.#bucket.keys();
    });
    return places.sort((a, b) => Number(b.startsWith(FIRST)) - Number(a.startsWith(FIRST)));
  }

  /** Stores the definition unless the key already has one, and returns the stored one. */
  async leave(place: string, observed: ObservedTool): Promise<ObservedTool | undefined> {
    const left = await this.#bucket.compareAndSet(place, stringifyJson(observed), 0);
    return left ? observed : this.read(place);
  }

  async read(place: string): Promise<ObservedTool | undefined> {
    const entry = await (await this.#bucket.kv()).get(place);
    return entry ? (parseJson(entry.string(), MAX_DEFINITION_DEPTH) as unknown as ObservedTool) : undefined;
  }

  remove(place: string): Promise<void> {
    return this.#bucket.erase(place);
  }
}
