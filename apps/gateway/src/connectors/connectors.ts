import type { Config, Limits } from '#config';
import type { Refusal } from '#refusal';
import type { ConnectorReport } from '#state';
import type { Pins } from './pins/pins.ts';
import { Connector } from './connector.ts';
import type { Sandbox } from './mcp/stdio/sandbox.ts';
import type { Operation } from './operations.ts';
import { type Tool, UNKNOWN_TOOL } from './tool.ts';

/** The servers behind the gateway. Each connects, fails and recovers apart from the others. */
export class Connectors {
  private readonly connectors = new Map<string, Connector>();
  private readonly retiring = new Set<Connector>();

  constructor(
    config: Config['connectors'],
    limits: Limits,
    private readonly pins?: Pins,
    private readonly sandbox?: Sandbox,
  ) {
    this.configure(config, limits);
  }

  /** Starts what is new, without waiting. What was removed or replaced finishes its calls, and then closes. */
  configure(config: Config['connectors'], limits: Limits): void {
    const before = new Map(this.connectors);
    this.connectors.clear();
    for (const [name, each] of Object.entries(config)) {
      const old = before.get(name);
      const isKept = old?.configure(each, limits) && before.delete(name);
      this.connectors.set(
        name,
        old && isKept ? old : new Connector(name, each, limits, this.pins, this.sandbox),
      );
    }
    for (const old of before.values()) {
      this.retiring.add(old);
      void old.retire().finally(() => this.retiring.delete(old));
    }
  }

  /**
   * The tool `<connector>.<tool>` of a workspace, or UNKNOWN_TOOL, TOOL_CHANGED or UNAVAILABLE. It waits,
   * briefly, only while the connector opens its first session or replaces one that expired, or a new tool is pinned.
   */
  find(workspace: string, name: string, method?: Operation): Tool | Refusal | Promise<Tool | Refusal> {
    // A connector's name holds no dot, though a tool's may.
    const dot = name.indexOf('.');
    const connector = dot === -1 ? undefined : this.get(workspace, name.slice(0, dot));
    if (!connector) return UNKNOWN_TOOL;
    return method ? connector.operation(name, method) : connector.find(name);
  }

  get(workspace: string, name: string | undefined): Connector | undefined {
    const connector = name === undefined ? undefined : this.connectors.get(name);
    return connector?.workspace === workspace ? connector : undefined;
  }

  all(): Connector[] {
    return [...this.connectors.values()];
  }

  names(workspace: string): string[] {
    return this.of(workspace).map(({ name }) => name);
  }

  /** The tools of the workspace's connectors that are up, or of one of them. */
  async list(workspace: string, only?: string): Promise<Tool[]> {
    const chosen = this.of(workspace).filter(({ name }) => only === undefined || name === only);
    return (await Promise.all(chosen.map((connector) => connector.list()))).flat();
  }

  reports(workspace: string): ConnectorReport[] {
    return this.of(workspace).map((connector) => connector.report());
  }

  /** Fails the calls in flight, and resolves when every child process has ended. */
  async close(): Promise<void> {
    await Promise.all([...this.all(), ...this.retiring].map((connector) => connector.close()));
  }

  private of(workspace: string): Connector[] {
    return this.all().filter((connector) => connector.workspace === workspace);
  }
}
