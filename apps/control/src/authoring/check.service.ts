import { Injectable } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { ToolCatalog, warningsFor } from '#authoring';
import { Bus } from '#bus';
import { askReplicas } from '#state';
import type { PolicyRequests } from '../policies/schemas.ts';
import { ControlSettings } from '../settings.ts';

@Injectable()
export class CheckService {
  constructor(
    private readonly bus: Bus,
    private readonly settings: ControlSettings,
  ) {}

  async check({ workspace }: Operator, { policy }: PolicyRequests['check']) {
    const known = new ToolCatalog(this.settings.tools, workspace).known(await this.#listed(workspace));
    return { warnings: warningsFor(policy.rules, known) };
  }

  /** By connector. If no gateway answers, any tool of a connector may exist. */
  async #listed(workspace: string): Promise<Map<string, string[]>> {
    const { replicas } = await askReplicas(this.bus, workspace).catch(() => ({ replicas: [] }));
    const reports = replicas.flatMap(({ connectors }) => connectors);
    const listed = new Map<string, string[]>();
    for (const { name, tools } of reports) {
      listed.set(name, [...(listed.get(name) ?? []), ...tools.map((tool) => tool.name)]);
    }
    return listed;
  }
}
