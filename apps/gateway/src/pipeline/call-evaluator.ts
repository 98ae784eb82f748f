import { Injectable } from '@nestjs/common';
import type { JsonObject } from '#json';
import { buildCall, isVisible, Skills } from '#policy';
import { Refusal } from '#refusal';
import { takeResultOptions } from '#results';
import { Connectors, type Tool } from '../connectors/index.ts';
import { HostResolver } from '#runtime/dns';
import type { Caller } from '../identity/caller.ts';
import type { EffectivePolicy, Session } from '../state/gateway-view.ts';
import { type AnswerChecks, checkAnswer, checkAnswers } from './answers.ts';
import { ownMeta } from './forwarded-params.ts';
import { decideAnySize, decideExtraInputAnySize } from './large-calls.ts';
import type { Authorization, Permit } from './permit.ts';
import { ConversationLabels } from './steps/labels/conversation-labels.ts';
import { Surroundings } from './surroundings.ts';
import type { ToolCall } from './tool-call.ts';

export const OUTSIDE_SESSION = new Refusal(
  'POLICY_VIOLATION_TOOL_NOT_ALLOWED',
  'This session was not opened for this tool. Use one that tools/list shows.',
);

const RAN: Permit['decision'] = { verdict: 'allow', flags: [], args: {}, rateLimits: [], unresolved: [] };

/** Gives the pure `decide` what it needs from outside: the tool's definition, its skill, and addresses. */
@Injectable()
export class CallEvaluator {
  constructor(
    private readonly connectors: Connectors,
    private readonly skills: Skills,
    private readonly resolver: HostResolver,
    private readonly surroundings: Surroundings,
    private readonly labels: ConversationLabels,
  ) {}

  async evaluate(toolCall: ToolCall, effectivePolicy: EffectivePolicy): Promise<Authorization> {
    const {
      caller: { session },
      tool: name,
      args: sent,
      reportedCents,
    } = toolCall;
    if (session.allows?.(name) === false) return { refusal: OUTSIDE_SESSION };

    const tool =
      toolCall.local ??
      (await this.connectors.find(session.workspace, name, toolCall.operation, toolCall.caller));
    const known = tool instanceof Refusal ? undefined : tool;
    const skill = this.skills.ownerOf(session.workspace, name);
    const taken = takeResultOptions(sent, known?.settings ?? {});
    const call = buildCall(
      { tool: name, args: sent, skill, emitted: toolCall.emitted, reportedCents },
      known,
      taken,
      this.surroundings.of(toolCall, known),
    );
    if (effectivePolicy.policy?.flow) this.labels.attach(toolCall, effectivePolicy, call);
    const deciding = decideAnySize(session.id, effectivePolicy, call);
    let decision = deciding instanceof Promise ? await deciding : deciding;
    if (decision.flow?.lacksLabel && (await this.labels.rereadLabels(toolCall, effectivePolicy, call)))
      decision = await decideAnySize(session.id, effectivePolicy, call);
    if (decision.flow?.lacksTarget && (await this.labels.rereadTargets(toolCall, effectivePolicy, call)))
      decision = await decideAnySize(session.id, effectivePolicy, call);
    if (known && !decision.refusal && decision.unresolved.length > 0) {
      call.addresses = await this.resolver.resolve(decision.unresolved);
      decision = await decideAnySize(session.id, effectivePolicy, call);
    }

    // The rules' refusal comes first, so that a refusal does not reveal which tools exist.
    if (decision.refusal) return { refusal: decision.refusal, skill, effectivePolicy, decision };
    if (tool instanceof Refusal) return { refusal: tool, skill };
    const { microcents } = call;
    const resultOptions = taken instanceof Refusal ? undefined : taken.resultOptions;
    const permit: Permit = {
      sessionId: session.id,
      tool,
      evaluated: call,
      skill,
      effectivePolicy,
      decision,
      microcents,
      resultOptions,
    };
    const fields = toolCall.local ? undefined : ownMeta(toolCall.params);
    if (fields)
      permit.meta = {
        call,
        checked: await decideExtraInputAnySize(session.id, effectivePolicy, call, fields),
      };
    const round = toolCall.channel?.round;
    return round?.answers || round?.state ? checkAnswers(permit, round, this.resolver) : permit;
  }

  /** What presenting needs, for a result that comes apart from its call. */
  async permitForResult(
    { caller, tool: name, local }: ToolCall,
    effectivePolicy: EffectivePolicy,
  ): Promise<Permit | Refusal> {
    const { workspace, id: sessionId } = caller.session;
    const tool = local ?? (await this.connectors.find(workspace, name, undefined, caller));
    if (tool instanceof Refusal) return tool;
    const evaluated = { tool: name, args: {}, skill: this.skills.ownerOf(workspace, name) };
    return { sessionId, tool, evaluated, effectivePolicy, decision: RAN, microcents: 0 };
  }

  checkAnswer(
    permit: Permit,
    answer: JsonObject,
    countSteps: AnswerChecks['countSteps'],
  ): Promise<JsonObject | Refusal> {
    return checkAnswer(permit, answer, { resolver: this.resolver, countSteps });
  }

  /** The tools that this session is shown. */
  async toolsFor(caller: Caller, effectivePolicy: EffectivePolicy, connector?: string): Promise<Tool[]> {
    const { session } = caller;
    const tools = await this.connectors.list(session.workspace, connector, caller);
    return tools.filter(({ name }) => this.isVisible(session, effectivePolicy, name));
  }

  isVisible(session: Session, { context, policy }: EffectivePolicy, tool: string): boolean {
    const skill = this.skills.ownerOf(session.workspace, tool);
    return session.allows?.(tool) !== false && isVisible(context, policy, tool, skill);
  }
}
