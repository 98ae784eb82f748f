import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectorConfig, Limits } from '#config';
import { log } from '#runtime';
import { Alarm } from './alarm.ts';
import type { Catalog } from './catalog.ts';
import { Connection, type Purpose } from './connection.ts';
import { dial } from './dial.ts';
import { AccessTokens } from '../credentials/oauth/access-tokens.ts';
import { RequestError } from './read-result.ts';
import type { Secrets } from '../credentials/secrets.ts';
import type { Failure } from './transport.ts';

const SETTLING_MS = 10_000;
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [100, 5000];
const STABLE_MS = 10_000;
const REFRESH_MS = 60_000;
const BETWEEN_REFRESHES_MS = 200;

/** Keeps one connector connected and its catalog current, until it is closed. */
export class Supervisor {
  /** Where calls go; undefined while the connector is down. */
  connection: Connection | undefined;
  /** Set while a session is being opened that is worth a short wait. */
  settling: Promise<void> | undefined;
  /** What is wrong, with secrets masked; empty if nothing is. */
  lastComplaint = '';
  private settled = new Alarm();
  private readonly pause = new Alarm();
  // Rings when the tool list may be out of date, or the server gone.
  private readonly doubt = new Alarm();
  private readonly open = new Set<Connection>();
  private closed = false;
  // Outlasts a connection, so that a server which is down costs no tokens.
  private readonly tokens: AccessTokens | undefined;
  private readonly running: Promise<void>;

  constructor(
    private readonly name: string,
    private readonly server: ConnectorConfig['server'],
    private readonly limits: Limits,
    private readonly secrets: Secrets,
    private readonly catalog: Catalog,
    private readonly purpose: Purpose,
    private readonly onUp: (connection: Connection) => void,
  ) {
    if (server.type === 'http' && server.oauth) this.tokens = new AccessTokens(server.oauth, secrets);
    this.beginSettling();
    this.running = this.run();
  }

  /** A failed call may mean a failed server. Listing its tools finds out. */
  callFailed(connection: Connection, { kind }: Failure): void {
    if (connection !== this.connection) return;
    if (kind === 'expired') {
      this.connection = undefined;
      this.beginSettling();
    }
    this.doubt.ring();
  }

  /** A connection to the server that is yet to be opened, and that its caller must close. */
  async dial(purpose: Purpose, onDoubt: () => void): Promise<Connection> {
    const transport = await dial(this.name, this.server, this.secrets, this.tokens);
    return new Connection(transport, this.server.type === 'http', this.limits, purpose, onDoubt);
  }

  async close(): Promise<void> {
    this.closed = true;
    this.connection = undefined;
    for (const alarm of [this.settled, this.pause, this.doubt]) alarm.ring();
    await Promise.all([this.running, ...[...this.open].map((connection) => connection.close())]);
  }

  private async run(): Promise<void> {
    let retryMs = FIRST_RETRY_MS;
    while (!this.closed) {
      const startedAt = performance.now();
      try {
        await this.connect();
        retryMs = FIRST_RETRY_MS;
      } catch (error) {
        this.complain('connector is down', error);
        this.settled.ring();
        if (performance.now() - startedAt > STABLE_MS) retryMs = FIRST_RETRY_MS;
      }
      if (!this.closed) await this.pause.sleep(retryMs);
      retryMs = Math.min(retryMs * 2, LAST_RETRY_MS);
    }
  }

  /** Lasts as long as one connection. Returns if its session expired, and throws if it failed. */
  private async connect(): Promise<void> {
    const connection: Connection = await this.dial(this.purpose, () => {
      if (connection.lostBecause && connection === this.connection) this.connection = undefined;
      this.doubt.ring();
    });
    this.open.add(connection);
    try {
      if (this.closed) return;
      await connection.open();
      this.catalog.replace(await connection.list('tools/list', 'tools'), connection.mirrorsCalls);
      if (this.closed) return;
      this.connection = connection;
      this.onUp(connection);
      this.settled.ring();
      this.lastComplaint = '';
      log.info({ connector: this.name, tools: this.catalog.observedTools().length }, 'connector is up');
      await this.follow(connection);
    } finally {
      this.connection = undefined;
      // Calls in flight over HTTP may yet be answered. A child must be gone before the next one starts.
      const mayAnswer = this.server.type === 'http' && !this.closed;
      const gone = (mayAnswer ? connection.closeWhenIdle() : connection.close()).then(() =>
        this.open.delete(connection),
      );
      if (!mayAnswer) await gone;
    }
  }

  private async follow(connection: Connection): Promise<void> {
    while (this.connection === connection) {
      connection.listen();
      await this.doubt.sleep(REFRESH_MS);
      if (this.connection === connection) await this.refresh(connection);
      if (this.connection === connection) await this.pause.sleep(BETWEEN_REFRESHES_MS);
    }
    if (connection.lostBecause) throw new Error(connection.lostBecause);
  }

  private async refresh(connection: Connection): Promise<void> {
    const askedAt = performance.now();
    try {
      this.catalog.replace(await connection.list('tools/list', 'tools'), connection.mirrorsCalls);
      this.lastComplaint = '';
    } catch (error) {
      const failure = error instanceof RequestError ? error.failure : undefined;
      if (failure?.kind === 'expired') return this.callFailed(connection, failure);
      if (failure && connection.showsGone(failure, askedAt)) throw error;
      this.complain('connector did not list its tools; keeping the last list', error);
      void sleep(LAST_RETRY_MS, undefined, { ref: false }).then(() => this.doubt.ring());
    }
  }

  private beginSettling(): void {
    this.settled = new Alarm();
    this.settling = this.settled.sleep(SETTLING_MS).then(() => {
      this.settling = undefined;
    });
  }

  private complain(message: string, error: unknown): void {
    const reason = this.secrets.mask(error instanceof Error ? error.message : String(error)).slice(0, 500);
    if (this.closed || reason === this.lastComplaint) return;
    this.lastComplaint = reason;
    log.error({ connector: this.name, reason }, message);
  }
}
