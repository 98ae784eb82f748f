import type { JsonObject } from '#json';
import { META } from '#mcp';
import type { RequestId } from './message.ts';
import type { HttpContext } from './request.ts';
import { sameItems } from './tool-list.ts';

export const LISTS = ['tools', 'prompts', 'resources'] as const;
export type List = (typeof LISTS)[number];

/** For each list, the values that it depends on. If any is replaced, the list may have changed. */
export type ListVersions = Record<List, readonly unknown[]>;

/** One client's open stream of notifications: a legacy GET, or a modern `subscriptions/listen`. */
export class NotificationStream {
  readonly id = crypto.randomUUID();
  /** Whether it is being polled, which may take as long as a connector takes to start. */
  busy = false;
  uris: readonly string[] = [];
  unwatch?: () => void;
  #versions?: ListVersions;

  constructor(
    public httpContext: HttpContext,
    readonly address: string,
    private readonly lists: readonly List[],
    /** The id of a modern client's request. */
    readonly subscriptionId?: RequestId,
  ) {}

  send(method: string, params: JsonObject = {}): void {
    const { subscriptionId } = this;
    const tag = subscriptionId !== undefined && { _meta: { [META.subscriptionId]: subscriptionId } };
    this.httpContext.responder.send({ method, params: { ...params, ...tag } });
  }

  announceChanges(versions: ListVersions): void {
    const before = this.#versions ?? versions;
    this.#versions = versions;
    for (const list of this.lists)
      if (!sameItems(before[list], versions[list])) this.send(`notifications/${list}/list_changed`);
  }

  end(): void {
    const { subscriptionId: id, httpContext } = this;
    if (id === undefined) return httpContext.responder.end();
    const result = { resultType: 'complete', _meta: { [META.subscriptionId]: id } };
    httpContext.responder.reply({ jsonrpc: '2.0', id, result });
  }
}
