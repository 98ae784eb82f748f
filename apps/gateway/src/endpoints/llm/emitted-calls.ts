import { Injectable } from '@nestjs/common';
import type { JsonObject } from '#json';
import type { EmittedCall } from '#llm';
import { Refusal } from '#refusal';
import { Connectors, type Tool } from '../../connectors/index.ts';
import type { Caller } from '../../identity/caller.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import type { Timeline } from '../../telemetry/timeline.ts';
import { canonicalDigest } from '../../threads/digest.ts';
import { LocalTools } from '../local-tools.ts';
import { ToolNames } from '../tool-names.ts';

/** Hands each call in a model's reply to the pipeline, at stage `response`. */
@Injectable()
export class EmittedCalls {
  constructor(
    private readonly names: ToolNames,
    private readonly connectors: Connectors,
    private readonly localTools: LocalTools,
    private readonly pipeline: Pipeline,
  ) {}

  async evaluate(
    caller: Caller,
    { name, args: emitted }: EmittedCall,
    within: Timeline,
  ): Promise<JsonObject | Refusal> {
    const { workspace } = caller.session;
    const tool = await this.names.resolveForModel(caller, name);
    const found = await this.connectors.find(workspace, tool, undefined, caller);
    const known = found instanceof Refusal ? this.localTools.find(workspace, tool) : found;
    const [args, unreadable] = emitted instanceof Refusal ? [{}, emitted] : [emitted];

    // A tool's schema, price and evaluates are for when it runs.
    const { destination_args, destinations, effect, returns, target_args } = known.settings;
    const local: Tool = {
      ...known,
      checkArguments: () => unreadable,
      settings: { destination_args, destinations, effect, returns, target_args },
    };
    const payload = { name, arguments: args };
    const payload_digest = await canonicalDigest(caller.session.id, payload);
    const authorized = await this.pipeline.evaluate({
      caller: { ...caller, payload, evidence: { ...caller.evidence, payload_digest } },
      tool,
      args,
      params: {},
      local,
      within,
      emitted: { governed: known === found || this.localTools.has(workspace, tool) },
    });
    return authorized instanceof Refusal ? authorized : (unreadable ?? authorized.permit.decision.args);
  }
}
