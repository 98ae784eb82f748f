import type { Config, ConnectorConfig, Limits } from '#config';
import type { Refusal } from '#refusal';
import type { ConnectorReport } from '#state';
import type { Pins } from './pins/pins.ts';
import type { Caller } from '../identity/caller.ts';
import type { Person } from '../identity/person.ts';
import { Connector, type ConnectorAccess } from './connector.ts';
import type { Grants, GrantTarget } from './grants/grants.ts';
import { isPersonal, PersonalConnector } from './people/personal-connector.ts';
import type { Sandbox } from './mcp/stdio/sandbox.ts';
import type { Operation } from './operations.ts';
import { type Tool, UNKNOWN_TOOL } from './tool.ts';

type Configured = Connector | PersonalConnector;

/** What personal connectors need. */
interface People {
  personOf(caller: Caller): Person | undefined;
  grants: Grants;
}

/** The servers behind the gateway. Each connects, fails and recovers apart from the others. */
export class Connectors {
  private readonly connectors = new Map<string, Configured>();
  private readonly retiring = new Set<Configured>();
  private hasPersonal = false;

  constructor(
    config: Config['connectors'],
    limits: Limits,
    private readonly pins?: Pins,
    private readonly sandbox?: Sandbox,
    private readonly people?: People,
  ) {
    this.configure(config, limits);
    people?.grants.store.watch((key) => this.grantChanged(key));
  }

  /** Starts what is new, without waiting. What was removed or replaced finishes its calls, and then closes. */
  configure(config: Config['connectors'], limits: Limits): void {
    const before = new Map(this.connectors);
    this.connectors.clear();
    for (const [name, each] of Object.entries(config)) {
      const old = before.get(name);
      const isKept = old?.configure(each, limits) && before.delete(name);
      this.connectors.set(name, old && isKept ? old : this.create(name, each, limits));
    }
    this.hasPersonal = this.all().some((each) => each instanceof PersonalConnector);
    for (const old of before.values()) {
      this.retiring.add(old);
      void old.retire().finally(() => this.retiring.delete(old));
    }
  }

  /**
   * The tool `<connector>.<tool>` of a workspace, or UNKNOWN_TOOL, TOOL_CHANGED or UNAVAILABLE. It waits,
   * briefly, only while the connector opens its first session or replaces one that expired, or a new tool is pinned.
   */
  find(
    workspace: string,
    name: string,
    method?: Operation,
    caller?: Caller,
  ): Tool | Refusal | Promise<Tool | Refusal> {
    // A connector's name holds no dot, though a tool's may.
    const dot = name.indexOf('.');
    const connector = dot === -1 ? undefined : this.get(workspace, name.slice(0, dot), caller);
    if (!connector) return UNKNOWN_TOOL;
    return method ? connector.operation(name, method) : connector.find(name);
  }

  /** The connector as `caller` reaches it. Without a caller, a personal one has nothing to show. */
  get(workspace: string, name: string | undefined, caller?: Caller): ConnectorAccess | undefined {
    const connector = name === undefined ? undefined : this.connectors.get(name);
    if (connector?.workspace !== workspace) return undefined;
    return connector instanceof Connector ? connector : connector.of(caller && this.people?.personOf(caller));
  }

  /** Callers with the same key are listed the same tools by every server. */
  personKey(caller: Caller): string | undefined {
    return this.hasPersonal ? this.people?.personOf(caller)?.key : undefined;
  }

  grantTarget(name: string): GrantTarget | undefined {
    const connector = this.connectors.get(name);
    return connector instanceof PersonalConnector ? connector.grantTarget : undefined;
  }

  all(): Configured[] {
    return [...this.connectors.values()];
  }

  names(workspace: string): string[] {
    return this.of(workspace).map(({ name }) => name);
  }

  /** The tools of the workspace's connectors that are up, or of one of them. */
  async list(workspace: string, only?: string, caller?: Caller): Promise<Tool[]> {
    const chosen = this.of(workspace).filter(({ name }) => only === undefined || name === only);
    return (
      await Promise.all(chosen.map(async ({ name }) => this.get(workspace, name, caller)?.list() ?? []))
    ).flat();
  }

  reports(workspace: string): ConnectorReport[] {
    return this.of(workspace).map((connector) => connector.report());
  }

  /** Fails the calls in flight, and resolves when every child process has ended. */
  async close(): Promise<void> {
    await Promise.all([...this.all(), ...this.retiring].map((connector) => connector.close()));
  }

  private create(name: string, config: ConnectorConfig, limits: Limits): Configured {
    return isPersonal(config.server)
      ? new PersonalConnector(name, config, config.server, limits, this.pins, this.people?.grants)
      : new Connector(name, config, limits, this.pins, this.sandbox);
  }

  private grantChanged(key?: string): void {
    const [, person, name] = key?.split('.') ?? [];
    for (const connector of this.all())
      if (connector instanceof PersonalConnector && (!key || connector.name === name))
        connector.grantChanged(person);
  }

  private of(workspace: string): Configured[] {
    return this.all().filter((connector) => connector.workspace === workspace);
  }
}
