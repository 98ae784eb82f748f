import { Injectable } from '@nestjs/common';
import { isJsonObject } from '#json';
import { decideResult, mayCleanResult } from '#policy';
import { Refusal } from '#refusal';
import { type AsyncLayers, presentedDefinition, Presenter, withheld } from '#results';
import { Sandbox } from '#results/sandbox';
import { log } from '#runtime';
import type { Tool } from '../../connectors/index.ts';
import { Judges } from '../steps/judges/judges.ts';
import { screenDescriptions, screenGuidance, screenResult } from '../steps/judges/prompt-firewall.ts';
import type { Permit } from '../call-evaluator.ts';
import type { ToolCall, ToolReply } from '../tool-call.ts';
import type { EffectivePolicy } from '../../state/gateway-view.ts';

export interface Presented {
  answer: ToolReply | Refusal;
  /** The decision of stage `result`. */
  evaluated?: ReturnType<typeof decideResult>;
  /** The tool's settings that changed it. */
  layers?: string[];
}

/** Every result, error and tool definition passes through here before it leaves the gateway. */
@Injectable()
export class Presentation {
  readonly #sandbox = new Sandbox();
  readonly #presenters = new WeakMap<Tool, Presenter>();
  /** For a tool whose results a rule may clean, and for one whose results none does. */
  readonly #listed = [new WeakMap<Tool, Tool>(), new WeakMap<Tool, Tool>()] as const;

  constructor(private readonly judges: Judges) {}

  /** Never rejects: a layer that fails withholds the result. */
  async present(call: ToolCall, permit: Permit, returned: ToolReply, bytes: number): Promise<Presented> {
    const limit = permit.decision.maxResponseSize ?? Infinity;
    if (bytes > limit) {
      return {
        answer: withheld(`its result is over the ${limit} bytes that this context allows. Ask for less`),
      };
    }
    try {
      const value = 'result' in returned ? returned.result : returned.error;
      const evaluated = decideResult(permit.effectivePolicy.policy, permit.evaluated, value);
      if (evaluated.refusal) return { answer: evaluated.refusal, evaluated };

      const presenter = this.#presenterOf(permit.tool);
      if ('error' in returned)
        return {
          answer: { error: presenter?.presentError(evaluated.result) ?? evaluated.result },
          evaluated,
        };
      if (!presenter) return { answer: { result: evaluated.result }, evaluated };
      if (!isJsonObject(value) || !isJsonObject(evaluated.result))
        return { answer: withheld('its result is not an object'), evaluated };
      if (value['resultType'] === 'input_required')
        return { answer: { result: presenter.presentQuestions(evaluated.result) }, evaluated };

      const shown = await presenter.present(
        value,
        evaluated.result,
        permit.resultOptions ?? {},
        this.#asyncLayers(call, permit.tool),
      );
      if (shown instanceof Refusal) return { answer: shown, evaluated };
      return { answer: { result: shown.result }, evaluated, layers: shown.layers };
    } catch (err) {
      log.error({ err }, 'could not present a result');
      return { answer: withheld('its result could not be checked') };
    }
  }

  /** The tools with definitions that fit their presented results. An unchanged tool stays the same object. */
  async list(tools: Tool[], { policy }: EffectivePolicy): Promise<Tool[]> {
    const shown = await screenDescriptions(this.judges, tools);
    return shown.map((tool) => this.#asListed(tool, mayCleanResult(policy, tool.name)));
  }

  onApplicationShutdown(): Promise<void> {
    return this.#sandbox.close();
  }

  #asListed(tool: Tool, sanitized: boolean): Tool {
    if (!sanitized && !tool.settings.present && !tool.settings.sandbox) return tool;
    const cache = this.#listed[sanitized ? 0 : 1];
    const listed = cache.get(tool) ?? {
      ...tool,
      definition: presentedDefinition(tool.definition, tool.settings, sanitized),
    };
    cache.set(tool, listed);
    return listed;
  }

  #presenterOf(tool: Tool): Presenter | undefined {
    const { present, sandbox } = tool.settings;
    if (!present && !sandbox) return undefined;
    const presenter =
      this.#presenters.get(tool) ?? new Presenter(present ?? {}, tool.definition['outputSchema']);
    this.#presenters.set(tool, presenter);
    return presenter;
  }

  #asyncLayers(call: ToolCall, { settings }: Tool): AsyncLayers {
    const panel = settings.present?.prompt_firewall;
    return {
      transform: async (code, data) => {
        const { workspace, id } = call.caller.session;
        const stop = new AbortController();
        const isGone = () => call.channel?.cancellation.cancelled || call.isAbandoned?.();
        const watching = setInterval(() => isGone() && stop.abort(), 50);
        return this.#sandbox
          .run(`${workspace}.${id}`, code, data, stop)
          .finally(() => clearInterval(watching));
      },
      screenGuidance: async (texts) => (panel ? screenGuidance(this.judges, panel, texts) : texts),
      screenResult: async (result) => panel && screenResult(this.judges, panel, result),
    };
  }
}
