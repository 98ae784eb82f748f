import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectorConfig, Limits } from '#config';
import { isJsonObject, type JsonObject } from '#json';
import type { ConnectorReport } from '#pins';
import { compileToolSettings } from '#policy';
import { isGuarded } from '#presenter';
import { Refusal } from '#seal';
import type { Pins } from '../pins/pins.ts';
import { declaredBy, mayAsk, permittedBy } from './abilities.ts';
import type { Audience, Client } from './audience.ts';
import { callParams } from './call-params.ts';
import { Catalog } from './catalog.ts';
import { type Connection, type Outgoing, type Purpose, RequestError } from './connection.ts';
import { converse } from './input-required.ts';
import { MaskedAudience } from './masked-audience.ts';
import { type Listing, LISTINGS, type Operation, OPERATION_SCHEMAS } from './operations.ts';
import { OwnConnections } from './own-connections.ts';
import { type Description, METHOD_NOT_FOUND } from './protocol.ts';
import { Secrets } from './secrets.ts';
import { Supervisor } from './supervisor.ts';
import { type Obstacle, refusalFor, type Tool, unavailable } from './tool.ts';
import { type Answer, Failure } from './transport.ts';
import { type Watcher, Watchers } from './watchers.ts';

const ROOTS_MS = 5000;

/** One MCP server as the gateway sees it: its tools, and the way of a call to them. */
export class Connector {
  readonly workspace: string;
  /** How often each of these lists may have changed. */
  readonly changes = { prompts: 0, resources: 0 };
  private readonly secrets: Secrets;
  private readonly catalog: Catalog;
  private readonly supervisor: Supervisor;
  private readonly own: OwnConnections;
  private readonly watchers = new Watchers();
  private readonly permitted: number;
  /** No path can clean a log, and a server may send one during another call than the one that it is about. */
  private readonly relaysLogs: boolean;
  private readonly settingsFor;
  private description: Description | undefined;
  private inFlight = 0;

  constructor(
    readonly name: string,
    private readonly config: ConnectorConfig,
    private readonly limits: Limits,
    pins?: Pins,
  ) {
    const { workspace, server, pin } = config;
    this.workspace = workspace;
    this.permitted = permittedBy(config);
    this.relaysLogs = !Object.values(config.tools).some(({ present }) => isGuarded(present));
    this.settingsFor = compileToolSettings(config.tools);
    this.secrets = new Secrets(server.type === 'stdio' ? server.cwd : undefined);
    this.catalog = new Catalog(
      name,
      config,
      this.secrets,
      (tool, mirrors, params, audience, obstacle) =>
        this.call(
          { method: 'tools/call', params: callParams(params, tool), meta: params['_meta'], mirrors },
          audience,
          obstacle,
        ),
      pin ? pins?.open(workspace, name) : undefined,
    );
    this.supervisor = new Supervisor(
      name,
      server,
      limits,
      this.secrets,
      this.catalog,
      this.purpose(declaredBy(config)),
      (connection) => this.cameUp(connection),
    );
    this.own = new OwnConnections(name, config.own_connections, (connection, owner) =>
      connection.watch(this.watchers.uris(owner)),
    );
  }

  find(name: string): Tool | Refusal | Promise<Tool | Refusal> {
    return this.supervisor.settling?.then(() => this.findNow(name)) ?? this.findNow(name);
  }

  async list(): Promise<Tool[]> {
    await this.supervisor.settling;
    return this.supervisor.connection ? this.catalog.list() : [];
  }

  /** A request other than `tools/call`, as a tool whose arguments are its `params`. */
  async operation(name: string, method: Operation): Promise<Tool | Refusal> {
    await this.supervisor.settling;
    if (!this.supervisor.connection) return this.down();
    const call: Tool['call'] = async ({ arguments: args, _meta: meta }, audience, obstacle) => {
      const params = isJsonObject(args) ? args : {};
      // Only the decision is wanted here: `watch` subscribes, on the replica that holds the client's stream.
      if (method === 'resources/subscribe') return { reply: { result: params }, bytes: 0 };
      return this.call({ method, params, meta, mirrors: [] }, audience, obstacle);
    };
    const settings = this.settingsFor(name.slice(this.name.length + 1));
    return {
      name,
      connector: this.name,
      definition: {},
      inputSchema: OPERATION_SCHEMAS[method],
      settings,
      call,
    };
  }

  /** As of the last handshake, if there was one. */
  async describe(): Promise<Description | undefined> {
    await this.supervisor.settling;
    return this.description;
  }

  async items(method: Listing, client: Client): Promise<JsonObject[] | Refusal> {
    const connection =
      (await this.own.find(client, client.abilities & this.permitted)) ?? this.supervisor.connection;
    if (!connection) return this.down();
    if (this.inFlight >= this.config.max_in_flight) return this.busy();
    this.inFlight++;
    try {
      return this.secrets.mask(await connection.list(method, LISTINGS[method]));
    } catch (error) {
      const failure = error instanceof RequestError ? error.failure : undefined;
      if (failure) this.failed(connection, failure);
      return unavailable(this.name, failure?.reason ?? `did not answer ${method} with a list`);
    } finally {
      this.inFlight--;
    }
  }

  /** `started` resolves once the server has been asked. */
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

  report(): ConnectorReport {
    const { connection, settling, lastComplaint } = this.supervisor;
    return {
      name: this.name,
      transport: this.config.server.type,
      pin: this.config.pin,
      status: connection ? 'up' : settling ? 'starting' : 'down',
      reason: lastComplaint || undefined,
      in_flight: this.inFlight,
      tools: this.catalog.sightings().map(({ key, name, digest }) => ({ key, name, digest })),
    };
  }

  async close(): Promise<void> {
    await Promise.all([this.supervisor.close(), this.own.close()]);
  }

  private findNow(name: string): Tool | Refusal | Promise<Tool | Refusal> {
    if (!this.supervisor.connection) return this.down();
    return this.inFlight < this.config.max_in_flight ? this.catalog.find(name) : this.busy();
  }

  private async call(
    outgoing: Outgoing,
    audience?: Audience,
    obstacle?: Obstacle,
  ): Promise<Answer | Refusal> {
    let { connection } = this.supervisor;
    if (!connection) return this.down();
    let stopped: Refusal | undefined;
    outgoing.mayGo = () => !(stopped = obstacle?.());
    const own = audience && this.ownConnection(connection, audience);
    if (own) {
      connection = (await own) ?? connection;
      stopped = obstacle?.();
      if (stopped) return stopped;
    }
    if (this.inFlight >= this.config.max_in_flight) return this.busy();

    this.inFlight++;
    const masked = audience && new MaskedAudience(audience, this.permitted, this.relaysLogs, this.secrets);
    const answer = await converse(connection, outgoing, masked, this.limits.tool_total_seconds * 1000);
    this.inFlight--;
    if (answer instanceof Failure) {
      if (stopped && answer.kind === 'unsent') return stopped;
      this.failed(connection, answer);
      return refusalFor(this.name, answer);
    }
    const { reply, bytes } = answer;
    if ('error' in reply) return { reply: { error: this.secrets.mask(reply.error) }, bytes };
    return { reply: { result: this.secrets.mask(reply.result) }, bytes };
  }

  private failed(connection: Connection, failure: Failure): void {
    if (failure.kind === 'oversized' || failure.kind === 'cancelled') return;
    this.supervisor.callFailed(connection, failure);
    void this.own.callFailed(connection, failure);
  }

  private ownConnection(shared: Connection, audience: Audience): ReturnType<OwnConnections['find']> {
    const { client } = audience;
    const abilities = client.abilities & this.permitted;
    // A modern client cannot be asked in the middle of a call, which is when a legacy server asks.
    const asked = !shared.modern && client.takesRequests && abilities !== 0;
    const told =
      this.relaysLogs &&
      client.logLevel &&
      !shared.mirrorsCalls &&
      shared.description.capabilities['logging'];
    const found = this.own.find(client, abilities);
    if (found || !(asked || told)) return found;
    return this.own.open(audience, abilities, () => this.dialFor(audience, asked ? abilities : 0));
  }

  // A server asks for roots as it starts, and a quick call would be over before the client had answered.
  private async dialFor(audience: Audience, abilities: number): Promise<Connection> {
    const roots = mayAsk(abilities, 'roots/list')
      ? await Promise.race([
          audience.ask('roots/list', {}),
          sleep(ROOTS_MS, METHOD_NOT_FOUND, { ref: false }),
        ])
      : undefined;
    return this.supervisor.dial({ ...this.purpose(abilities, audience.client.owner), roots }, () => {});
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

  private down(): Refusal {
    return unavailable(this.name, 'is not connected');
  }

  private busy(): Refusal {
    return unavailable(this.name, `already has ${this.config.max_in_flight} calls in flight`);
  }
}
