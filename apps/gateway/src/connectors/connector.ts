import type { ConnectorConfig, Limits } from '#config';
import { isJsonObject, type JsonObject } from '#json';
import { compileToolSettings } from '#policy';
import { Refusal } from '#refusal';
import type { ConnectorReport } from '#state';
import type { Pins } from './pins/pins.ts';
import type { ClientChannel, Client } from './client-channel.ts';
import { callParams } from './mcp/call-params.ts';
import { Catalog } from './mcp/catalog.ts';
import type { Outgoing } from './mcp/connection.ts';
import { Connections } from './mcp/connections.ts';
import { converse } from './mcp/input-required.ts';
import { type Listing, LISTINGS, type Operation, OPERATION_SCHEMAS } from './operations.ts';
import type { Description } from './mcp/protocol.ts';
import { RequestError } from './mcp/read-result.ts';
import { Secrets } from './credentials/secrets.ts';
import type { Supervisor } from './mcp/supervisor.ts';
import { type Precondition, refusalFor, type Tool, unavailable } from './tool.ts';
import { type Answer, Failure } from './mcp/transport.ts';
import type { Watcher } from './mcp/watchers.ts';

/** One MCP server as the gateway sees it: its tools, and the way of a call to them. */
export class Connector {
  readonly workspace: string;
  /** How often each of these lists may have changed. */
  readonly changes: Connections['changes'];
  private readonly secrets: Secrets;
  private readonly catalog: Catalog;
  private readonly supervisor: Supervisor;
  private readonly connections: Connections;
  private readonly settingsFor;
  private inFlight = 0;

  constructor(
    readonly name: string,
    private readonly config: ConnectorConfig,
    private readonly limits: Limits,
    pins?: Pins,
  ) {
    const { workspace, server, pin } = config;
    this.workspace = workspace;
    this.settingsFor = compileToolSettings(config.tools);
    this.secrets = new Secrets(server.type === 'stdio' ? server.cwd : undefined);
    this.catalog = new Catalog(
      name,
      config,
      this.secrets,
      (tool, mirrors, params, clientChannel, precondition, traceparent) =>
        this.call(
          {
            method: 'tools/call',
            params: callParams(params, tool),
            meta: params['_meta'],
            mirrors,
            traceparent,
          },
          clientChannel,
          precondition,
        ),
      pin ? pins?.open(workspace, name) : undefined,
    );
    this.connections = new Connections(name, config, limits, this.secrets, this.catalog);
    this.supervisor = this.connections.supervisor;
    this.changes = this.connections.changes;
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
    const call: Tool['call'] = async (
      { arguments: args, _meta: meta },
      clientChannel,
      precondition,
      traceparent,
    ) => {
      const params = isJsonObject(args) ? args : {};
      // Only the decision is wanted here: `watch` subscribes, on the replica that holds the client's stream.
      if (method === 'resources/subscribe') return { reply: { result: params }, bytes: 0 };
      return this.call({ method, params, meta, mirrors: [], traceparent }, clientChannel, precondition);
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
    return this.connections.description;
  }

  async items(method: Listing, client: Client): Promise<JsonObject[] | Refusal> {
    const connection = (await this.connections.findOwn(client)) ?? this.supervisor.connection;
    if (!connection) return this.down();
    if (this.inFlight >= this.config.max_in_flight) return this.busy();
    this.inFlight++;
    try {
      return this.secrets.mask(await connection.list(method, LISTINGS[method]));
    } catch (error) {
      const failure = error instanceof RequestError ? error.failure : undefined;
      if (failure) this.connections.callFailed(connection, failure);
      return unavailable(this.name, failure?.reason ?? `did not answer ${method} with a list`);
    } finally {
      this.inFlight--;
    }
  }

  /** `started` resolves once the server has been asked. */
  watch(watcher: Watcher): ReturnType<Connections['watch']> {
    return this.connections.watch(watcher);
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
      tools: this.catalog.observedTools().map(({ key, name, digest }) => ({ key, name, digest })),
    };
  }

  close(): Promise<void> {
    return this.connections.close();
  }

  private findNow(name: string): Tool | Refusal | Promise<Tool | Refusal> {
    if (!this.supervisor.connection) return this.down();
    return this.inFlight < this.config.max_in_flight ? this.catalog.find(name) : this.busy();
  }

  private async call(
    outgoing: Outgoing,
    clientChannel?: ClientChannel,
    precondition?: Precondition,
  ): Promise<Answer | Refusal> {
    let { connection } = this.supervisor;
    if (!connection) return this.down();
    let stopped: Refusal | undefined;
    outgoing.mayGo = () => !(stopped = precondition?.());
    const own = clientChannel && this.connections.ownFor(connection, clientChannel);
    if (own) {
      connection = (await own) ?? connection;
      stopped = precondition?.();
      if (stopped) return stopped;
    }
    if (this.inFlight >= this.config.max_in_flight) return this.busy();

    this.inFlight++;
    const masked = clientChannel && this.connections.mask(clientChannel);
    const answer = await converse(connection, outgoing, masked, this.limits.tool_total_seconds * 1000);
    this.inFlight--;
    if (answer instanceof Failure) {
      if (stopped && answer.kind === 'unsent') return stopped;
      this.connections.callFailed(connection, answer);
      return refusalFor(this.name, answer);
    }
    const { reply, bytes } = answer;
    if ('error' in reply) return { reply: { error: this.secrets.mask(reply.error) }, bytes };
    return { reply: { result: this.secrets.mask(reply.result) }, bytes };
  }

  private down(): Refusal {
    return unavailable(this.name, 'is not connected');
  }

  private busy(): Refusal {
    return unavailable(this.name, `already has ${this.config.max_in_flight} calls in flight`);
  }
}
