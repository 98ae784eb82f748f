import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { JsonObject } from '#json';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { Connectors } from '../../connectors/index.ts';
import { BearerVerifier } from '../../identity/bearer-verifier.ts';
import { Rejection } from '../../audit/rejections.ts';
import { Listings } from '../../pipeline/listings.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import { addressOf, McpSessions } from './mcp-sessions.ts';
import type { Marks, NoticeStream } from './notice-stream.ts';
import { readOperation } from './read-call.ts';
import type { Visit } from './request.ts';
import { invalidRequest, RpcError } from './rpc-error.ts';
import { Signals } from './signals.ts';
import { listKey, sameItems } from './tool-list.ts';

const LOOK_EVERY_MS = 250;
const STREAMS_PER_SESSION = 64;
const TOO_MANY = invalidRequest(`A session may hold ${STREAMS_PER_SESSION} streams open. Close one.`, 429);

type MarksByKey = Map<string, Promise<Marks | undefined>>;

/**
 * The open streams of this replica. Each is looked at a few times a second, so whatever changes a list (a server,
 * a rule, a halt, a pin) is announced, and a stream ends with its token.
 */
@Injectable()
export class Notices implements OnModuleDestroy {
  readonly #streams = new Set<NoticeStream>();
  readonly #timer = setInterval(() => this.#lookAt([...this.#streams]), LOOK_EVERY_MS).unref();

  constructor(
    private readonly verifier: BearerVerifier,
    private readonly sessions: McpSessions,
    private readonly pipeline: Pipeline,
    private readonly listings: Listings,
    private readonly connectors: Connectors,
    private readonly signals: Signals,
  ) {
    signals.on('changed', (address) => this.#lookAt(this.#streamsOf(address)));
    signals.on('listening', (address, { streamId }) => {
      for (const stream of this.#streamsOf(address)) if (stream.id !== streamId) stream.end();
    });
  }

  /** `begin` sends the stream's opening. Every change after that is announced. */
  async add(stream: NoticeStream, begin: () => void): Promise<RpcError | undefined> {
    const marks = await this.#marksFor(stream.visit);
    const { caller, responder } = stream.visit;
    const address = addressOf(caller);
    const own = [...this.#streams].filter(({ visit }) => addressOf(visit.caller) === address);
    if (own.length >= STREAMS_PER_SESSION) return TOO_MANY;
    const noRoom = caller.reservation?.waitFor(this);
    if (noRoom) return RpcError.of(noRoom, noRoom.httpStatus);
    if (!responder.isOpen) return undefined;
    this.#streams.add(stream);
    responder.response.on('close', () => {
      this.#streams.delete(stream);
      stream.unwatch?.();
    });
    if (marks) stream.announceChanges(marks);
    await this.#watch(stream, stream.uris);
    responder.openStream();
    begin();
    return undefined;
  }

  /** Before the server drains: a stream would hold it up, and its client will open another elsewhere. */
  onModuleDestroy(): void {
    clearInterval(this.#timer);
    for (const stream of this.#streams) stream.end();
  }

  #streamsOf(address: string): NoticeStream[] {
    return [...this.#streams].filter((stream) => stream.address === address);
  }

  #lookAt(streams: NoticeStream[]): void {
    const shared: MarksByKey = new Map();
    for (const stream of streams.filter(({ busy, visit }) => !busy && visit.responder.response.headersSent)) {
      stream.busy = true;
      void this.#look(stream, shared)
        .catch((err: unknown) => log.debug({ err }, 'could not look for changes'))
        .finally(() => (stream.busy = false));
    }
  }

  async #look(stream: NoticeStream, shared: MarksByKey): Promise<void> {
    const caller = await this.verifier.identify(stream.visit.headers.authorization, 'mcp');
    if (caller instanceof Rejection) return caller.refusal.name === 'UNAVAILABLE' ? undefined : stream.end();
    const visit = (stream.visit = { ...stream.visit, caller });
    if (stream.subscriptionId === undefined) {
      const session = await this.sessions.find(visit);
      if (session instanceof RpcError) return stream.end();
      const uris = session.subscriptions ?? [];
      if (!sameItems(uris, stream.uris)) {
        await this.#watch(stream, uris);
        await this.signals.send('watching', stream.address, { uris });
      }
    }
    const key = listKey(visit);
    if (!shared.has(key)) shared.set(key, this.#marksFor(visit));
    const marks = await shared.get(key);
    if (marks) stream.announceChanges(marks);
  }

  async #marksFor({ caller, connector }: Visit): Promise<Marks | undefined> {
    const tools = await this.pipeline.listTools(caller, connector);
    const effectivePolicy = this.pipeline.currentPolicy(caller);
    const halted = tools instanceof Refusal && tools.name === 'HALTED';
    if (halted) return { tools: [], prompts: [], resources: [] };
    if (tools instanceof Refusal || effectivePolicy instanceof Refusal) return undefined;
    const changes = this.connectors.get(caller.session.workspace, connector)?.changes;
    const rules = [effectivePolicy.context, effectivePolicy.policy];
    const marksOf = (method: string, count?: number) =>
      connector && this.listings.mayUse(caller, `${connector}.${method}`) ? [...rules, count] : [];
    return {
      tools: [...rules, ...tools],
      prompts: marksOf('prompts/get', changes?.prompts),
      resources: marksOf('resources/read', changes?.resources),
    };
  }

  async #watch(stream: NoticeStream, uris: readonly string[]): Promise<void> {
    const { caller, connector, responder } = stream.visit;
    if (!responder.isOpen) return;
    const previous = stream.unwatch;
    const watching = this.connectors.get(caller.session.workspace, connector)?.subscribe({
      sessionId: caller.session.id,
      uris,
      updated: (params) => void this.#announceUpdate(stream, params),
    });
    [stream.uris, stream.unwatch] = [uris, watching?.stop];
    previous?.();
    await watching?.started;
  }

  async #announceUpdate(stream: NoticeStream, params: JsonObject): Promise<void> {
    const call = readOperation(stream.visit, 'resources/subscribe', params);
    const shown = call instanceof RpcError ? undefined : await this.listings.update(call);
    if (shown) stream.send('notifications/resources/updated', shown);
  }
}
