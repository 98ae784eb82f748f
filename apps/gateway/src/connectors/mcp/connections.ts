import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectorConfig, Limits } from '#config';
import type { JsonObject } from '#json';
import { isGuarded } from '#results';
import { declaredBy, mayAsk, permittedBy } from './abilities.ts';
import type { ClientChannel, Client } from '../client-channel.ts';
import type { Catalog } from './catalog.ts';
import type { Connection, Purpose } from './connection.ts';
import { MaskedChannel } from '../masked-channel.ts';
import { OwnConnections } from './own-connections.ts';
import { type Description, METHOD_NOT_FOUND } from './protocol.ts';
import type { Secrets } from '../credentials/secrets.ts';
import { Supervisor } from './supervisor.ts';
import type { Failure } from './transport.ts';
import { type Watcher, Watchers } from './watchers.ts';

const ROOTS_MS = 5000;

/** A connector's connections, the shared one and those of single sessions, and who hears what is said on them. */
export class Connections {
  /** Keeps the shared one. */
  readonly supervisor: Supervisor;
  readonly changes = { prompts: 0, resources: 0 };
  description: Description | undefined;
  private readonly own: OwnConnections;
  private readonly watchers = new Watchers();
  private readonly permitted: number;
  /** No path can clean a log, and a server may send one during another call than the one that it is about. */
  private readonly passesLogs: boolean;

  constructor(
    name: string,
    config: ConnectorConfig,
    limits: Limits,
    private readonly secrets: Secrets,
    catalog: Catalog,
  ) {
    this.permitted = permittedBy(config);
    this.passesLogs = !Object.values(config.tools).some(({ present }) => isGuarded(present));
    this.supervisor = new Supervisor(
      name,
      config.server,
      limits,
      secrets,
      catalog,
      this.purpose(declaredBy(config)),
      (connection) => this.cameUp(connection),
    );
    this.own = new OwnConnections(name, config.own_connections, (connection, owner) =>
      connection.watch(this.watchers.uris(owner)),
    );
  }

  findOwn(client: Client): ReturnType<OwnConnections['find']> {
    return this.own.find(client, client.abilities & this.permitted);
  }

  /** The session's own connection, opened now if the shared one could not tell its messages from another's. */
  ownFor(shared: Connection, clientChannel: ClientChannel): ReturnType<OwnConnections['find']> {
    const { client } = clientChannel;
    const abilities = client.abilities & this.permitted;
    // A modern client cannot be asked in the middle of a call, which is when a legacy server asks.
    const asked = !shared.modern && client.takesRequests && abilities !== 0;
    const told =
      this.passesLogs &&
      client.logLevel &&
      !shared.mirrorsCalls &&
      shared.description.capabilities['logging'];
    const found = this.own.find(client, abilities);
    if (found || !(asked || told)) return found;
    return this.own.open(clientChannel, abilities, () => this.dialFor(clientChannel, asked ? abilities : 0));
  }

  /** The audience as the server may reach it. */
  mask(clientChannel: ClientChannel): MaskedChannel {
    return new MaskedChannel(clientChannel, this.permitted, this.passesLogs, this.secrets);
  }

  watch(watcher: Watcher): { started: Promise<unknown>; stop: () => void } {
    const update = () =>
      Promise.all([
        this.supervisor.connection?.watch(this.watchers.uris()),
        ...this.own.of(watcher.owner).map((own) => own.watch(this.watchers.uris(watcher.owner))),
      ]);
    this.watchers.add(watcher);
    const stop = () => {
      this.watchers.remove(watcher);
      void update();
    };
    return { started: update(), stop };
  }

  callFailed(connection: Connection, failure: Failure): void {
    if (failure.kind === 'oversized' || failure.kind === 'cancelled') return;
    this.supervisor.callFailed(connection, failure);
    void this.own.callFailed(connection, failure);
  }

  async close(): Promise<void> {
    await Promise.all([this.supervisor.close(), this.own.close()]);
  }

  // A server asks for roots as it starts, and a quick call would be over before the client had answered.
  private async dialFor(clientChannel: ClientChannel, abilities: number): Promise<Connection> {
    const roots = mayAsk(abilities, 'roots/list')
      ? await Promise.race([
          clientChannel.ask('roots/list', {}),
          sleep(ROOTS_MS, METHOD_NOT_FOUND, { ref: false }),
        ])
      : undefined;
    return this.supervisor.dial({ ...this.purpose(abilities, clientChannel.client.owner), roots }, () => {});
  }

  private purpose(abilities: number, owner?: string): Purpose {
    const notified = (method: string, params: JsonObject) => {
      const { uri, _meta, ...rest } = params;
      if (method === 'notifications/resources/updated' && typeof uri === 'string') {
        for (const watcher of this.watchers.of(uri, owner))
          watcher.updated(this.secrets.mask({ uri, ...rest }));
      }
      if (owner) return;
      if (method === 'notifications/prompts/list_changed') this.changes.prompts++;
      if (method === 'notifications/resources/list_changed') this.changes.resources++;
    };
    return { abilities, exclusive: owner !== undefined, notified };
  }

  private cameUp(connection: Connection): void {
    const { capabilities, instructions } = connection.description;
    this.description = { capabilities, instructions: instructions && this.secrets.mask(instructions) };
    this.changes.prompts++;
    this.changes.resources++;
    void connection.watch(this.watchers.uris());
  }
}
