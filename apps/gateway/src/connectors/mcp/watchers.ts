import type { JsonObject } from '#json';

export interface Watcher {
  /** The id of its session. */
  owner: string;
  uris: readonly string[];
  updated(params: JsonObject): void;
}

/** Who is to be told of changes to which resources of one connector. `owner` narrows it to one session. */
export class Watchers {
  private readonly byUri = new Map<string, Set<Watcher>>();

  add(watcher: Watcher): void {
    for (const uri of watcher.uris) this.byUri.set(uri, (this.byUri.get(uri) ?? new Set()).add(watcher));
  }

  remove(watcher: Watcher): void {
    for (const uri of watcher.uris) {
      const watchers = this.byUri.get(uri);
      if (watchers?.delete(watcher) && watchers.size === 0) this.byUri.delete(uri);
    }
  }

  uris(owner?: string): Set<string> {
    return new Set([...this.byUri.keys()].filter((uri) => !owner || this.of(uri, owner).length > 0));
  }

  of(uri: string, owner?: string): Watcher[] {
    return [...(this.byUri.get(uri) ?? [])].filter((watcher) => !owner || watcher.owner === owner);
  }
}
