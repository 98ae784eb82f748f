import { supportsRequest } from '#mcp';
import { log } from '#runtime';
import type { ClientChannel, Client } from '../client-channel.ts';
import type { Failure } from '../upstream.ts';
import type { Connection } from './connection.ts';

const SWEEP_MS = 1000;
const IDLE_MS = 30 * 60_000;
/** At the limit, a connection that has been unused for this long is closed to free a slot. */
const EVICTABLE_MS = 5 * 60_000;
const RETRY_MS = 60_000;
const MAX_PER_SESSION = 4;

interface Entry {
  sessionId: string;
  opened: Promise<Connection | undefined>;
  connection?: Connection;
  /** Set if it could not be opened. */
  retryAt?: number;
  usedAt: number;
  checking?: boolean;
  sessionEnded(): boolean;
}

/**
 * Connections that each serve one session. A legacy server does not say which call a log message or a question
 * belongs to, and keeps roots for the whole connection, so those are never relayed over the shared one.
 */
export class SessionConnections {
  private readonly entries = new Map<string, Entry>();
  // Also those being opened or closed, so that no child outlives the gateway.
  private readonly connections = new Set<Connection>();
  private closed = false;
  private sweeper: NodeJS.Timeout | undefined;

  constructor(
    private readonly connector: string,
    private readonly max: number,
    private readonly opened: (connection: Connection, sessionId: string) => Promise<void>,
  ) {}

  /** A session keeps using its connection once it has one, since the server may hold state there. */
  find(client: Client, capabilityFlags: number): Promise<Connection | undefined> | undefined {
    if (this.entries.size === 0) return undefined;
    const key = keyOf(client, capabilityFlags);
    const entry = this.entries.get(key);
    if (entry?.connection?.closeReason) this.drop(key, entry);
    else if (entry) entry.usedAt = performance.now();
    return this.entries.get(key)?.opened;
  }

  /** Undefined at the limit, or if the server will not start twice. The caller then uses the shared connection. */
  open(
    channel: ClientChannel,
    capabilityFlags: number,
    create: () => Promise<Connection>,
  ): Promise<Connection | undefined> | undefined {
    const { sessionId } = channel.client;
    if (!this.freeSlot(sessionId)) return undefined;
    if (!this.closed) this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
    const entry: Entry = {
      sessionId,
      usedAt: performance.now(),
      sessionEnded: channel.sessionEnded(),
      opened: this.connect(sessionId, create).then((connection) => {
        if (!connection) entry.retryAt = performance.now() + RETRY_MS;
        return (entry.connection = connection);
      }),
    };
    this.entries.set(keyOf(channel.client, capabilityFlags), entry);
    return entry.opened;
  }

  /** Drops the connection if it is dead. No supervisor watches it, so the session would otherwise keep using it. */
  async callFailed(connection: Connection, { kind }: Failure): Promise<void> {
    const [key, entry] = [...this.entries].find(([, each]) => each.connection === connection) ?? [];
    if (!key || !entry || entry.checking) return;
    entry.checking = true;
    if (kind !== 'expired' && (await connection.answersPing())) return void (entry.checking = false);
    if (this.entries.get(key) === entry) this.entries.delete(key);
    await connection.closeWhenIdle();
    this.connections.delete(connection);
  }

  of(sessionId: string): Connection[] {
    return [...this.entries.values()].flatMap(
      (entry) => (entry.sessionId === sessionId && entry.connection) || [],
    );
  }

  async close(): Promise<void> {
    this.closed = true;
    clearInterval(this.sweeper);
    const opening = [...this.entries.values()].map(({ opened }) => opened);
    await Promise.all([...opening, ...[...this.connections].map((connection) => this.end(connection))]);
  }

  private freeSlot(sessionId: string): boolean {
    const own = [...this.entries].filter(([, entry]) => entry.sessionId === sessionId);
    if (own.length >= MAX_PER_SESSION) {
      const idle = own.filter(([, { connection }]) => connection?.isIdle);
      const [oldest] = idle.toSorted(([, a], [, b]) => a.usedAt - b.usedAt);
      if (!oldest) return false;
      this.drop(...oldest);
    }
    if (this.entries.size >= this.max) this.sweep(EVICTABLE_MS);
    return this.entries.size < this.max;
  }

  private async connect(
    sessionId: string,
    create: () => Promise<Connection>,
  ): Promise<Connection | undefined> {
    let connection: Connection | undefined;
    try {
      connection = await create();
      this.connections.add(connection);
      if (this.closed) throw new Error('the gateway is stopping');
      await connection.open();
      connection.listen();
      await connection.enableLogs();
      await this.opened(connection, sessionId);
      return connection;
    } catch {
      log.warn({ connector: this.connector }, 'could not open a connection for one session; sharing one');
      if (connection) await this.end(connection);
      return undefined;
    }
  }

  private sweep(idleMs = IDLE_MS): void {
    const now = performance.now();
    for (const [key, entry] of this.entries) {
      const { connection, retryAt = Infinity, usedAt } = entry;
      const unwanted = connection?.isIdle && (now - usedAt > idleMs || entry.sessionEnded());
      if (unwanted || connection?.closeReason || now > retryAt) this.drop(key, entry);
    }
  }

  private drop(key: string, { connection }: Entry): void {
    this.entries.delete(key);
    if (connection) void this.end(connection);
  }

  private async end(connection: Connection): Promise<void> {
    await connection.close();
    this.connections.delete(connection);
  }
}

function keyOf({ sessionId, acceptsRequests, rootsKey }: Client, capabilityFlags: number): string {
  if (!acceptsRequests) return `${sessionId} 0`;
  return supportsRequest(capabilityFlags, 'roots/list')
    ? `${sessionId} ${capabilityFlags} ${rootsKey}`
    : `${sessionId} ${capabilityFlags}`;
}
