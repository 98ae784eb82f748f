import type { JsonObject } from '#json';
import { Cancellation } from '../cancellation.ts';

const RELISTEN_MS = 1000;

/** Keeps one connection subscribed to a set of resources. A server that refuses one simply sends no updates. */
export class ResourceSubscriptions {
  private uris = new Set<string>();
  private stream: Cancellation | undefined;

  constructor(
    private readonly request: (method: string, params: JsonObject) => Promise<unknown>,
    /** Opens a modern stream. `ended` is false once the connection is gone. */
    private readonly listen: (
      notifications: JsonObject,
      cancellation: Cancellation,
    ) => { acknowledged: Promise<unknown>; ended: Promise<boolean> },
  ) {}

  async set(uris: Set<string>, modern: boolean): Promise<void> {
    const added = [...uris].filter((uri) => !this.uris.has(uri));
    const removed = [...this.uris].filter((uri) => !uris.has(uri));
    if (added.length + removed.length === 0) return;
    this.uris = uris;
    if (modern) return this.replaceStream();
    await Promise.all([
      ...added.map((uri) => this.request('resources/subscribe', { uri })),
      ...removed.map((uri) => this.request('resources/unsubscribe', { uri })),
    ]);
  }

  // The old stream stays until the new one is open, so that no update falls between them.
  private async replaceStream(): Promise<void> {
    const [previous, stream] = [this.stream, new Cancellation()];
    this.stream = stream;
    if (this.uris.size > 0) {
      const { acknowledged, ended } = this.listen({ resourceSubscriptions: [...this.uris] }, stream);
      void ended.then((again) => {
        if (again) setTimeout(() => this.stream === stream && void this.replaceStream(), RELISTEN_MS).unref();
      });
      await Promise.race([acknowledged, ended]);
    }
    previous?.cancel();
  }
}
