import { Injectable } from '@nestjs/common';
import { isJsonObject, type Json, type JsonObject } from '#json';
import { decide, Skills } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { type Client, Connectors, type Listing, LISTINGS, UNKNOWN_TOOL } from '../connectors/index.ts';
import type { Caller } from '../identity/caller.ts';
import type { EffectivePolicy } from '../state/gateway-view.ts';
import { CallEvaluator } from './call-evaluator.ts';
import { Pipeline } from './pipeline.ts';
import { presentMessage } from './results/present-message.ts';
import type { ToolCall, ToolReply } from './tool-call.ts';

export interface Offer {
  capabilities: JsonObject;
  instructions?: string;
}

/** What a caller is shown of a connector outside any call. It passes the same rules as a result. */
@Injectable()
export class Listings {
  constructor(
    private readonly pipeline: Pipeline,
    private readonly evaluator: CallEvaluator,
    private readonly connectors: Connectors,
    private readonly skills: Skills,
  ) {}

  /** Whether the caller's context and policy could allow it, given the right arguments. */
  mayUse(caller: Caller, tool: string): boolean {
    const effectivePolicy = this.pipeline.currentPolicy(caller, tool);
    if (effectivePolicy instanceof Refusal) return false;
    return this.evaluator.isVisible(caller.session, effectivePolicy, tool);
  }

  /** Of the server's capabilities, those that the pipeline can inspect. Without a connector, tools alone. */
  async offer(caller: Caller, connector?: string): Promise<Offer> {
    const capabilities: JsonObject = { tools: { listChanged: true } };
    const server = await this.connectors.get(caller.session.workspace, connector, caller)?.describe();
    if (!server) return { capabilities };
    const { resources, prompts, completions, logging } = server.capabilities;
    if (isJsonObject(resources))
      capabilities['resources'] = { listChanged: true, subscribe: resources['subscribe'] === true };
    if (prompts) capabilities['prompts'] = { listChanged: true };
    if (completions) capabilities['completions'] = {};
    if (logging) capabilities['logging'] = {};

    const instructions =
      server.instructions && (await this.#instructions(caller, server.instructions, connector));
    return instructions ? { capabilities, instructions } : { capabilities };
  }

  /** Resources and prompts are listed, in one page, to a caller who could read or get them. */
  async list(
    caller: Caller,
    connector: string,
    method: Listing,
    client: Client,
  ): Promise<ToolReply | Refusal> {
    const key = LISTINGS[method];
    const tool = `${connector}.${method === 'prompts/list' ? 'prompts/get' : 'resources/read'}`;
    const effectivePolicy = this.pipeline.currentPolicy(caller, tool);
    if (effectivePolicy instanceof Refusal) return effectivePolicy;
    if (!this.mayUse(caller, tool)) return { result: { [key]: [] } };

    const items = await (this.connectors
      .get(caller.session.workspace, connector, caller)
      ?.items(method, client) ?? UNKNOWN_TOOL);
    if (items instanceof Refusal) return items;
    const readable = ({ uri }: JsonObject) =>
      typeof uri !== 'string' || !decide(effectivePolicy.context, undefined, { tool, args: { uri } }).refusal;
    const result = this.#present(caller, effectivePolicy, tool, { [key]: items.filter(readable) });
    return result instanceof Refusal ? result : { result };
  }

  /** The notice that a resource has changed, if the rules would still let the caller read it. */
  async update(call: ToolCall): Promise<JsonObject | undefined> {
    const effectivePolicy = this.pipeline.currentPolicy(call.caller, call.tool);
    if (effectivePolicy instanceof Refusal) return undefined;
    try {
      const { refusal } = await this.evaluator.evaluate(call, effectivePolicy);
      const shown = refusal ?? this.#present(call.caller, effectivePolicy, call.tool, call.params);
      return shown instanceof Refusal ? undefined : shown;
    } catch (err) {
      log.error({ err }, 'could not judge an update');
      return undefined;
    }
  }

  async #instructions(caller: Caller, instructions: string, connector?: string): Promise<string | undefined> {
    const tools = await this.pipeline.listTools(caller, connector);
    const effectivePolicy = this.pipeline.currentPolicy(caller);
    if (tools instanceof Refusal || tools.length === 0 || effectivePolicy instanceof Refusal)
      return undefined;
    const shown = this.#present(caller, effectivePolicy, `${connector}.initialize`, { instructions });
    const text: Json | undefined = shown instanceof Refusal ? undefined : shown['instructions'];
    return typeof text === 'string' ? text : undefined;
  }

  #present(
    { session }: Caller,
    effectivePolicy: EffectivePolicy,
    tool: string,
    value: JsonObject,
  ): JsonObject | Refusal {
    return presentMessage(
      effectivePolicy,
      { tool, skill: this.skills.ownerOf(session.workspace, tool) },
      value,
    );
  }
}
