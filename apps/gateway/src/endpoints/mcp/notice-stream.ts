import type { JsonObject } from '#json';
import { META } from '#mcp';
import type { RequestId } from './message.ts';
import type { Visit } from './request.ts';
import { sameItems } from './tool-list.ts';

export const LISTS = ['tools', 'prompts', 'resources'] as const;
export type List = (typeof LISTS)[number];

/** For each list, values that stay the same objects until it may have changed. */
export type Marks = Record<List, readonly unknown[]>;

/** One client's open stream of notices: a legacy GET, or a modern `subscriptions/listen`. */
export class NoticeStream {
  readonly id = crypto.randomUUID();
  /** Whether it is being looked at, which may take as long as a connector takes to start. */
  busy = false;
  uris: readonly string[] = [];
  unwatch?: () => void;
  #marks?: Marks;

  constructor(
    public visit: Visit,
    readonly address: string,
    private readonly lists: readonly List[],
    /** The id of a modern client's request. */
    readonly subscriptionId?: RequestId,
  ) {}

  send(method: string, params: JsonObject = {}): void {
    const { subscriptionId } = this;
    const tag = subscriptionId !== undefined && { _meta: { [META.subscriptionId]: subscriptionId } };
    this.visit.responder.send({ method, params: { ...params, ...tag } });
  }

  announceChanges(marks: Marks): void {
    const before = this.#marks ?? marks;
    this.#marks = marks;
    for (const list of this.lists)
      if (!sameItems(before[list], marks[list])) this.send(`notifications/${list}/list_changed`);
  }

  end(): void {
    const { subscriptionId: id, visit } = this;
    if (id === undefined) return visit.responder.end();
    const result = { resultType: 'complete', _meta: { [META.subscriptionId]: id } };
    visit.responder.answer({ jsonrpc: '2.0', id, result });
  }
}
