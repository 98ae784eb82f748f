import type { Subscriber } from '../upstream.ts';

/** The subscribers to one connector's resources. Given a `sessionId`, a method looks at that session only. */
export class Subscribers {
  private readonly byUri = new Map<string, Set<Subscriber>>();

  add(subscriber: Subscriber): void {
    for (const uri of subscriber.uris)
      this.byUri.set(uri, (this.byUri.get(uri) ?? new Set()).add(subscriber));
  }

  remove(subscriber: Subscriber): void {
    for (const uri of subscriber.uris) {
      const subscribers = this.byUri.get(uri);
      if (subscribers?.delete(subscriber) && subscribers.size === 0) this.byUri.delete(uri);
    }
  }

  uris(sessionId?: string): Set<string> {
    return new Set([...this.byUri.keys()].filter((uri) => !sessionId || this.of(uri, sessionId).length > 0));
  }

  of(uri: string, sessionId?: string): Subscriber[] {
    return [...(this.byUri.get(uri) ?? [])].filter(
      (subscriber) => !sessionId || subscriber.sessionId === sessionId,
    );
  }
}
