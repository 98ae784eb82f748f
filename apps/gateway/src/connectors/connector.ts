import type { ConnectorConfig, Limits } from '#config';
import { isJsonObject, type JsonObject } from '#json';
import type { ConnectorReport } from '#pins';
import type { Refusal } from '#seal';
import type { Pins } from '../pins/pins.ts';
import { Catalog } from './catalog.ts';
import type { Mirror } from './http/mirrored-headers.ts';
import { Secrets } from './secrets.ts';
import { Supervisor } from './supervisor.ts';
import { refusalFor, type Tool, unavailable } from './tool.ts';
import { type Answer, Failure } from './transport.ts';

const UNFINISHED = new Failure(
  'broken',
  'asked for more input or started a task, which Callward does not relay',
);

/** One MCP server as the gateway sees it: its tools, and the way of a call to them. */
export class Connector {
  readonly workspace: string;
  private readonly secrets: Secrets;
  private readonly catalog: Catalog;
  private readonly supervisor: Supervisor;
  private inFlight = 0;

  constructor(
    private readonly name: string,
    private readonly config: ConnectorConfig,
    limits: Limits,
    pins?: Pins,
  ) {
    const { workspace, server, pin } = config;
    this.workspace = workspace;
    this.secrets = new Secrets(server.type === 'stdio' ? server.cwd : undefined);
    this.catalog = new Catalog(
      name,
      config,
      this.secrets,
      (tool, mirrors, params) => this.call(tool, mirrors, params),
      pin ? pins?.open(workspace, name) : undefined,
    );
    this.supervisor = new Supervisor(name, server, limits, this.secrets, this.catalog);
  }

  find(name: string): Tool | Refusal | Promise<Tool | Refusal> {
    return this.supervisor.settling?.then(() => this.findNow(name)) ?? this.findNow(name);
  }

  async list(): Promise<Tool[]> {
    await this.supervisor.settling;
    return this.supervisor.connection ? this.catalog.list() : [];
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

  close(): Promise<void> {
    return this.supervisor.close();
  }

  private findNow(name: string): Tool | Refusal | Promise<Tool | Refusal> {
    if (!this.supervisor.connection) return this.down();
    return this.inFlight < this.config.max_in_flight ? this.catalog.find(name) : this.busy();
  }

  private async call(
    tool: string,
    mirrors: readonly Mirror[],
    params: JsonObject,
  ): Promise<Answer | Refusal> {
    const { connection } = this.supervisor;
    if (!connection) return this.down();
    if (this.inFlight >= this.config.max_in_flight) return this.busy();
    this.inFlight++;
    const answer = await connection.call(tool, mirrors, params);
    this.inFlight--;
    if (answer instanceof Failure) {
      this.supervisor.callFailed(connection, answer);
      return refusalFor(this.name, answer);
    }
    const { reply, bytes } = answer;
    if ('error' in reply) return { reply: { error: this.secrets.mask(reply.error) }, bytes };
    const type = isJsonObject(reply.result) ? reply.result['resultType'] : undefined;
    if (type === 'input_required' || type === 'task') return refusalFor(this.name, UNFINISHED);
    return { reply: { result: this.secrets.mask(reply.result) }, bytes };
  }

  private down(): Refusal {
    return unavailable(this.name, 'is not connected');
  }

  private busy(): Refusal {
    return unavailable(this.name, `already has ${this.config.max_in_flight} calls in flight`);
  }
}
