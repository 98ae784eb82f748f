import { Injectable } from '@nestjs/common';
import { type AuditEvent, newId } from '#events';
import { decide, type Decision, Skills, VERDICTS } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { CONNECT_WID, HOOK_WID } from '#seal';
import { EventQueue } from '../audit/event-queue.ts';
import { NOT_ACKNOWLEDGED, Recorder } from '../audit/recorder.ts';
import { reserveReply, reserveConnector } from './capacity.ts';
import { mayHaveRun, type Tool } from '../connectors/index.ts';
import { type Caller, liveSession } from '../identity/caller.ts';
import { RefusalThrottle } from './steps/limits/refusal-throttle.ts';
import { Presentation, type Presented } from './results/presentation.ts';
import { markCounted } from './steps/sequences/counted.ts';
import type { EffectivePolicy } from '../state/gateway-view.ts';
import { LiveState } from '../state/live-state.ts';
import type { Timeline } from '../telemetry/timeline.ts';
import { type Decided, decisionEvent, outcomeEvent, refusalFor, statusOf } from './call-events.ts';
import { claimAll, type ClaimStep, noteLeak } from './claim.ts';
import { CallEvaluator } from './call-evaluator.ts';
import type { BasePermit, Permit, Refused } from './permit.ts';
import { CheckedChannel } from './checked-channel.ts';
import { covers } from './covers.ts';
import { forwardedParams } from './forwarded-params.ts';
import {
  decideModelCall,
  type ModelCall,
  modelDecisionEvent,
  modelOutcomeEvent,
  type ModelPermit,
  type ModelResult,
} from './model-call.ts';
import { Approvals } from './steps/approvals/approvals.ts';
import { HookDecisions } from './steps/hook-decisions.ts';
import { InputFirewall } from './steps/judges/input-firewall.ts';
import { ConversationLabels } from './steps/labels/conversation-labels.ts';
import { RateLimits } from './steps/limits/rate-limits.ts';
import { UserMiddleware } from './steps/middleware/user-middleware.ts';
import { InlineSequences } from './steps/sequences/inline-sequences.ts';
import { CostCaps } from './steps/spend/cost-caps.ts';
import { ModelCosts } from './steps/spend/model-costs.ts';
import {
  type BaseCall,
  destinationOf,
  type ReportedResult,
  timelineOf,
  type ToolCall,
  type ToolReply,
} from './tool-call.ts';

const TOO_LATE = new Refusal('UNAVAILABLE', 'The gateway took too long over this call, and nothing ran.');
const RULES_CHANGED = new Refusal(
  'UNAVAILABLE',
  'The rules changed during this call, and nothing ran. Try again.',
);
const NOT_EVALUATED = new Refusal(
  'UNAVAILABLE',
  'The gateway failed to evaluate this call, and nothing ran.',
);

/** A call that may run now, and its stored decision. */
export interface Authorized<P = Permit> {
  permit: P;
  decided: AuditEvent;
}

/** The steps in which tool calls and model requests differ. */
interface Steps<C, P> {
  decide(call: C, policy: EffectivePolicy): Promise<P | Refused> | P | Refused;
  claims: ClaimStep<C, P>[];
  decisionEvent(call: C, authorization: P | Refused): AuditEvent;
  /** Undefined if the conversation has the call's labels already. */
  label(call: C, permit: P, decided: AuditEvent): Promise<Refusal | undefined> | undefined;
  /** For a policy that changed after `decide`. */
  decideAgain(call: C, permit: P, policy: EffectivePolicy): Decision | undefined;
}

/** Runs when the tool has answered or failed. The agent gets nothing until it resolves, and then gets its answer. */
interface ResultStep {
  appliesTo(permit: Permit): boolean;
  afterResult(call: ToolCall, permit: Permit, answer: ToolReply | Refusal): Promise<ToolReply | Refusal>;
}

/**
 * The path of every tool call and model request, once an endpoint has identified the caller. The constructor lists
 * the steps, `#authorize` runs those before dispatch (1 to 5), and `#callTool` the rest (6 to 9).
 */
@Injectable()
export class Pipeline {
  readonly #toolSteps: Steps<ToolCall, Permit>;
  readonly #allowedOnHookSteps: Steps<ToolCall, Permit>;
  readonly #modelSteps: Steps<ModelCall, ModelPermit>;
  readonly #resultSteps: ResultStep[];

  constructor(
    private readonly state: LiveState,
    private readonly evaluator: CallEvaluator,
    private readonly throttle: RefusalThrottle,
    private readonly presentation: Presentation,
    private readonly recorder: Recorder,
    private readonly events: EventQueue,
    private readonly hookDecisions: HookDecisions,
    private readonly labels: ConversationLabels,
    skills: Skills,
    rateLimits: RateLimits,
    judges: InputFirewall,
    middleware: UserMiddleware,
    costCaps: CostCaps,
    modelCosts: ModelCosts,
    private readonly sequences: InlineSequences,
    approvals: Approvals,
  ) {
    this.#toolSteps = {
      decide: async (call, policy) => reserveConnector(call, await evaluator.evaluate(call, policy)),
      // A judge costs money, so the rate limit comes before it. Approval comes last, because a sequence may ask
      // for one, and because nobody should be asked about a call that could not run.
      claims: [rateLimits, judges, middleware, costCaps, sequences, sequences.ofAnswers, approvals],
      decisionEvent: (call, authorization) => markCounted(decisionEvent(call, authorization), authorization),
      label: (call, permit, decided) => labels.beforeCall(call, permit, decided),
      decideAgain: (_, { evaluated }, { context, policy }) => decide(context, policy, evaluated),
    };
    // The hook has claimed the limits and the approval. Middleware runs again, since it may change the result.
    this.#allowedOnHookSteps = {
      ...this.#toolSteps,
      decide: async (call, policy) => this.#keepToHook(call, await this.#toolSteps.decide(call, policy)),
      claims: [middleware],
      decisionEvent: (call, authorization) => ({
        ...decisionEvent(call, authorization),
        cost_cents: undefined,
      }),
    };
    this.#modelSteps = {
      decide: (call, policy) => decideModelCall(call, policy, skills),
      claims: [modelCosts],
      decisionEvent: modelDecisionEvent,
      label: (call, permit, decided) => labels.beforeModelCall(call, permit, decided),
      decideAgain: (call, _, policy) => decideModelCall(call, policy, skills).decision,
    };
    this.#resultSteps = [middleware];
  }

  async callTool(call: ToolCall): Promise<ToolReply | Refusal> {
    const timeline = timelineOf(call);
    return timeline.end(await this.#callTool(call, timeline));
  }

  /** For a tool that the agent runs itself: the same path, with no dispatch. */
  async evaluate(call: ToolCall): Promise<Authorized | Refusal> {
    const timeline = timelineOf(call);
    const authorized = await this.#evaluate(call, timeline);
    if (!(authorized instanceof Refusal) && mayReachConnector(call))
      await this.hookDecisions.keep(call, authorized.permit, authorized.decided);
    return timeline.end(authorized);
  }

  /** After `evaluate`, once the agent has run the tool: steps 8 and 9. Undefined if the gateway ran it, and did both. */
  async evaluateResult(call: ToolCall, reported: ReportedResult): Promise<Presented | Refusal | undefined> {
    const { caller, tool: tool_name } = call;
    const { callId: call_id, reply, bytes, durationMs } = reported;
    const policy = (await this.recorder.record(caller)) ?? this.currentPolicy(caller);
    if (policy instanceof Refusal) return policy;
    if (call_id && mayReachConnector(call) && (await this.hookDecisions.close(call, call_id)))
      return undefined;

    const permit = await this.evaluator.permitForResult(call, policy);
    if (permit instanceof Refusal) return permit;
    if (bytes !== undefined) await this.labels.afterReportedResult(call, permit, { reply, bytes });
    const startedAt = durationMs === undefined ? undefined : performance.now() - durationMs;
    const presented =
      bytes === undefined ? { answer: reply } : await this.presentation.present(call, permit, reply, bytes);
    const { workspace, id: session_id, sub } = caller.session;
    const decided: Decided = { workspace, session_id, sub, call_id, door: 'hook', tool_name };
    // Without the call's id, a withheld result could not be explained.
    if (presented.answer instanceof Refusal) decided.call_id ??= newId();
    return { ...presented, answer: this.#finish(decided, presented, { startedAt, bytes }) };
  }

  /** The endpoint sends the request, passes each tool call in the reply to `evaluate`, and calls `finishModelCall`. */
  authorizeModelCall(call: ModelCall, timeline: Timeline): Promise<Authorized<ModelPermit> | Refusal> {
    return this.#authorize(this.#modelSteps, call, timeline);
  }

  /** Dispatch without another await: the checks are only known to hold until then. */
  async #authorize<C extends BaseCall, P extends BasePermit>(
    steps: Steps<C, P>,
    call: C,
    timeline: Timeline,
  ): Promise<Authorized<P> | Refusal> {
    const { caller, tool, heldAs } = call;

    // 1. Throttle: the calls of a session that keeps being refused are only counted. Its envelopes are still used up.
    const throttled = this.throttle.reject(caller.session);
    if (throttled) return (await this.recorder.record(caller)) ?? throttled;

    // 2. Decide: the session and halts, then the context, the tool's schema and the firewall.
    const policy = this.currentPolicy(caller, tool);
    let authorization: P | Refused;
    try {
      authorization = policy instanceof Refusal ? { refusal: policy } : await steps.decide(call, policy);
    } catch (err) {
      log.error({ err }, 'could not evaluate a call');
      authorization = { refusal: NOT_EVALUATED };
    }
    timeline.mark('decide');

    // 3. Claim: the steps that have to wait. Most calls need none.
    const permit = authorization;
    if (!permit.refusal && steps.claims.some((step) => step.appliesTo(permit, call))) {
      const replayed = this.recorder.refuseCopy(caller, tool ?? '');
      if (replayed) return replayed;
      authorization = await claimAll(steps.claims, call, permit);
      timeline.mark('claim');
    }
    if (authorization.refusal && heldAs) return this.#finish(heldAs, { answer: authorization.refusal });

    // 4. Record the decision, even a refusal. Nothing runs until JetStream has acknowledged it as new.
    const decided = steps.decisionEvent(call, authorization);
    const unrecorded = await this.recorder.record(caller, decided);
    timeline.recorded(decided);
    if (authorization.refusal) {
      if (unrecorded) return unrecorded;
      this.throttle.note(caller.session, authorization.refusal);
      if (!(await authorization.wait?.())) return refusalFor(authorization.refusal, decided);
      // A person answered while the held call waited. It starts again, under the rules that apply now.
      await this.state.overdueRenewal();
      timeline.mark('hold');
      const released = { ...call, caller: { ...caller, dispatchBy: Infinity }, heldAs: decided };
      return this.#authorize(steps, released, timeline);
    }

    // 5. Label the conversation now: a server can speak before its result, and a hook may never report one.
    // Then recheck: the session, halts or policy may have changed while we waited. If so, roll back the claims.
    const labelling = unrecorded ? undefined : steps.label(call, authorization, decided);
    const stopped =
      unrecorded ?? (labelling && (await labelling)) ?? this.#recheck(steps, call, authorization);
    if (!stopped) return { permit: authorization, decided };
    const mayBeStored = !unrecorded || unrecorded === NOT_ACKNOWLEDGED;
    const refusal = mayBeStored ? this.#finish(decided, { answer: stopped }) : stopped;
    await authorization.rollBack?.();
    return refusal;
  }

  async #callTool(call: ToolCall, timeline: Timeline): Promise<ToolReply | Refusal> {
    const mayHaveHook =
      call.caller.session.wid === CONNECT_WID && !call.operation && !call.channel?.round?.answers;
    const onHook = mayHaveHook ? await this.hookDecisions.claim(call) : undefined;
    if (onHook) call = { ...call, heldAs: onHook, followsHook: true };
    const authorized = await this.#authorize(
      onHook ? this.#allowedOnHookSteps : this.#toolSteps,
      call,
      timeline,
    );
    if (authorized instanceof Refusal) return authorized;
    const { permit } = authorized;
    const decided = onHook ?? authorized.decided;

    // 6. Dispatch.
    const startedAt = performance.now();
    const clientChannel =
      call.channel && new CheckedChannel(call, call.channel, permit, this, this.evaluator, this.sequences);
    const precondition = () => (clientChannel ? clientChannel.precondition() : this.recheck(call, permit));
    const params = forwardedParams(call.params, permit);
    const traceparent = timeline.depart(destinationOf(call, permit.tool));
    const returned = reserveReply(
      call,
      await permit.tool.call({
        caller: call.caller,
        params,
        channel: clientChannel,
        precondition,
        traceparent,
        maskTag: permit.effectivePolicy.policy?.maskTag,
      }),
    );
    let answer = returned instanceof Refusal ? returned : returned.reply;
    timeline.returned(statusOf(answer));

    // 7. The steps after the result. Most calls need none.
    if (permit.complete && (!(returned instanceof Refusal) || mayHaveRun(returned))) await permit.complete();
    clientChannel?.close();
    const learning = permit.decision.flow && this.labels.afterResult(call, permit, decided, returned);
    if (learning) answer = (await learning) ?? answer;
    for (const step of this.#resultSteps)
      if (step.appliesTo(permit)) answer = await step.afterResult(call, permit, answer);
    if (returned instanceof Refusal) {
      if (mayHaveRun(returned)) return this.#finish(decided, { answer }, { startedAt });
      await permit.rollBack?.();
      return this.#finish(decided, { answer });
    }

    // 8. Present: result rules, redaction and the connector's layers.
    const { bytes } = returned;
    const presented =
      answer instanceof Refusal ? { answer } : await this.presentation.present(call, permit, answer, bytes);
    timeline.mark('present');

    // 9. Record the outcome, without waiting.
    return this.#finish(decided, presented, { startedAt, bytes });
  }

  async #evaluate(call: ToolCall, timeline: Timeline): Promise<Authorized | Refusal> {
    const authorized = await this.#authorize(this.#toolSteps, call, timeline);
    if (authorized instanceof Refusal) return authorized;
    const { review, complete } = authorized.permit;
    if (!review && !complete) return authorized;
    const reviewed = await review?.();
    if (!(reviewed instanceof Refusal)) await complete?.();
    const answer = reviewed instanceof Refusal ? reviewed : this.recheck(call, authorized.permit);
    if (!answer) return authorized;
    await authorized.permit.rollBack?.();
    return this.#finish(authorized.decided, { answer });
  }

  /** Records the outcome, and replaces the reserved cost with the real one. Call it once. It never rejects. */
  async finishModelCall(
    { permit: { charge }, decided }: Authorized<ModelPermit>,
    result: ModelResult,
    startedAt: number,
  ): Promise<void> {
    const { microcents } = result;
    this.events.add(modelOutcomeEvent(decided, result, charge && microcents, startedAt));
    await charge?.settle(microcents).catch(noteLeak);
  }

  async listTools(caller: Caller, connector?: string): Promise<Tool[] | Refusal> {
    const effectivePolicy = (await this.recorder.record(caller)) ?? this.currentPolicy(caller);
    if (effectivePolicy instanceof Refusal) return effectivePolicy;
    const allowed = await this.evaluator.toolsFor(caller, effectivePolicy, connector);
    const tools = await this.presentation.list(allowed, effectivePolicy);
    const view = this.state.view();
    if (view instanceof Refusal) return view;
    return tools.filter(({ name }) => !view.halts.refusal(caller.session.workspace, name));
  }

  /** Whether the caller may be served at this moment, and by which rules. */
  currentPolicy({ session, dispatchBy }: Caller, tool?: string): EffectivePolicy | Refusal {
    const { workspace, id } = session;
    const view = this.state.view();
    if (view instanceof Refusal) return view;
    const now = Date.now();
    const live = liveSession(view, workspace, id, now);
    if (live instanceof Refusal) return live;
    return (
      view.halts.refusal(workspace, tool) ?? (now > dispatchBy ? TOO_LATE : view.effectivePolicy(session))
    );
  }

  recheck(call: ToolCall, permit: Permit): Refusal | undefined {
    return this.#recheck(this.#toolSteps, call, permit);
  }

  recheckModelCall(call: ModelCall, permit: ModelPermit): Refusal | undefined {
    return this.#recheck(this.#modelSteps, call, permit);
  }

  /** A change of rules stops a call only if the new ones ask for more, or would send the tool something else. */
  #recheck<C extends BaseCall, P extends BasePermit>(steps: Steps<C, P>, call: C, permit: P) {
    const current = this.currentPolicy(call.caller, call.tool);
    if (current instanceof Refusal) return current;
    const { context, policy } = permit.effectivePolicy;
    if (current.context === context && current.policy === policy) return undefined;
    const again = steps.decideAgain(call, permit, current);
    return again?.refusal ?? (again && covers(permit.decision, again) ? undefined : RULES_CHANGED);
  }

  /** The hook's decision stands only while its conversation may go on, and answers only the hold that it met. */
  #keepToHook({ caller, heldAs }: ToolCall, authorization: Permit | Refused): Permit | Refused {
    if (authorization.refusal) return authorization;
    const view = this.state.view();
    const { workspace } = caller.session;
    const live =
      view instanceof Refusal ? view : liveSession(view, workspace, heldAs?.session_id ?? '', Date.now());
    if (live instanceof Refusal) return { refusal: live };
    const { verdict, rule } = authorization.decision;
    const isNewHold = VERDICTS[verdict].effect === 'hold' && rule?.id !== heldAs?.rule_id;
    return isNewHold ? { refusal: RULES_CHANGED } : authorization;
  }

  #finish<Answer extends Presented['answer']>(
    decided: Decided,
    presented: Presented & { answer: Answer },
    dispatch?: Parameters<typeof outcomeEvent>[2],
  ): Answer | Refusal {
    const outcome = outcomeEvent(decided, presented, dispatch);
    this.events.add(outcome);
    const { answer } = presented;
    return answer instanceof Refusal ? refusalFor(answer, outcome) : answer;
  }
}

/** Whether a coding agent's hook asks about a connector's tool, which the agent then calls through `connect`. */
function mayReachConnector({ caller, local }: ToolCall): boolean {
  return !local && caller.session.wid === HOOK_WID;
}
