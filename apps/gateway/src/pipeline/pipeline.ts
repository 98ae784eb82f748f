import { Injectable } from '@nestjs/common';
import type { AuditEvent } from '#events';
import { decide } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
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
import { decisionEvent, outcomeEvent, statusOf } from './call-events.ts';
import { Claims } from './claims.ts';
import { CallEvaluator, type Permit, type Refused, type Authorization } from './call-evaluator.ts';
import { CheckedChannel } from './checked-channel.ts';
import { covers } from './covers.ts';
import { destinationOf, timelineOf, type ToolCall, type ToolReply } from './tool-call.ts';

const TOO_LATE = new Refusal('UNAVAILABLE', 'The gateway took too long over this call, and nothing ran.');
export const RULES_CHANGED = new Refusal(
  'UNAVAILABLE',
  'The rules changed during this call, and nothing ran. Try again.',
);
const NOT_EVALUATED = new Refusal('UNAVAILABLE', 'The gateway failed to judge this call, and nothing ran.');

/** A call that may run now, and its stored decision. */
export interface Authorized {
  permit: Permit;
  decided: AuditEvent;
}

/** The path of a call. An endpoint identifies the caller, and every endpoint then comes here. */
@Injectable()
export class Pipeline {
  constructor(
    private readonly state: LiveState,
    private readonly evaluator: CallEvaluator,
    private readonly throttle: RefusalThrottle,
    private readonly claims: Claims,
    private readonly presentation: Presentation,
    private readonly recorder: Recorder,
    private readonly events: EventQueue,
  ) {}

  async callTool(call: ToolCall): Promise<ToolReply | Refusal> {
    const timeline = timelineOf(call);
    return timeline.end(await this.#callTool(call, timeline));
  }

  /** For a tool that the agent runs itself: the same path, with no dispatch. */
  async evaluate(call: ToolCall): Promise<Authorized | Refusal> {
    const timeline = timelineOf(call);
    return timeline.end(await this.#evaluate(call, timeline));
  }

  async #callTool(call: ToolCall, timeline: Timeline): Promise<ToolReply | Refusal> {
    const authorized = await this.#authorize(call, timeline);
    if (authorized instanceof Refusal) return authorized;
    const { permit, decided } = authorized;

    // Dispatch, present the result, and record the outcome without waiting.
    const startedAt = performance.now();
    const clientChannel =
      call.channel && new CheckedChannel(call, call.channel, permit, this, this.evaluator);
    const precondition = () => (clientChannel ? clientChannel.precondition() : this.recheck(call, permit));
    const params = { ...call.params, arguments: permit.decision.args };
    const traceparent = timeline.depart(destinationOf(call, permit.tool));
    const returned = reserveReply(
      call,
      await permit.tool.call(params, clientChannel, precondition, traceparent),
    );
    timeline.returned(statusOf(returned instanceof Refusal ? returned : returned.reply));
    if (returned instanceof Refusal) {
      await permit.review?.(returned);
      if (mayHaveRun(returned)) return this.#finish(decided, { answer: returned }, { startedAt });
      await permit.rollBack?.();
      return this.#finish(decided, { answer: returned });
    }
    const { reply, bytes } = returned;
    const answer = (permit.review && (await permit.review(reply))) ?? reply;
    const presented =
      answer instanceof Refusal ? { answer } : await this.presentation.present(call, permit, answer, bytes);
    timeline.mark('present');
    return this.#finish(decided, presented, { startedAt, bytes });
  }

  async #evaluate(call: ToolCall, timeline: Timeline): Promise<Authorized | Refusal> {
    const authorized = await this.#authorize(call, timeline);
    if (authorized instanceof Refusal || !authorized.permit.review) return authorized;
    const reviewed = await authorized.permit.review();
    const answer = reviewed instanceof Refusal ? reviewed : this.recheck(call, authorized.permit);
    if (!answer) return authorized;
    await authorized.permit.rollBack?.();
    return this.#finish(authorized.decided, { answer });
  }

  /** All that comes before dispatch. The answer holds only for the present turn of the event loop. */
  async #authorize(call: ToolCall, timeline: Timeline): Promise<Authorized | Refusal> {
    // A session that keeps being refused is only counted. Its envelopes are still used up.
    const throttled = this.throttle.reject(call.caller.session);
    if (throttled) return (await this.recorder.record(call.caller)) ?? throttled;

    // Decide: the session, halts, its context, the tool's schema, the firewall.
    let authorization = reserveConnector(call, await this.#decide(call));
    timeline.mark('decide');

    // Claim: rate limits, judges, middleware, spend, a step of a sequence, an approval.
    if (!authorization.refusal && this.claims.areNeededBy(authorization)) {
      const replayed = this.recorder.refuseCopy(call.caller, call.tool);
      if (replayed) return replayed;
      authorization = await this.claims.take(call, authorization);
      timeline.mark('claim');
    }
    if (authorization.refusal && call.heldAs)
      return this.#finish(call.heldAs, { answer: authorization.refusal });

    // Record, refusals too. Nothing runs until JetStream has acknowledged the decision as new.
    const decided = markCounted(decisionEvent(call, authorization), authorization);
    const unrecorded = await this.recorder.record(call.caller, decided);
    timeline.recorded(decided);
    if (authorization.refusal) return unrecorded ?? this.#refuse(call, authorization, decided, timeline);
    if (!unrecorded && authorization.confirm) await authorization.confirm();

    // Look again: those were waits, and a session may have ended, a halt begun or a rule changed meanwhile.
    const stopped = unrecorded ?? this.recheck(call, authorization);
    if (!stopped) return { permit: authorization, decided };

    // A call that will not run uses up nothing.
    if (!unrecorded || unrecorded === NOT_ACKNOWLEDGED) this.#finish(decided, { answer: stopped });
    await authorization.rollBack?.();
    return stopped;
  }

  async listTools(caller: Caller, connector?: string): Promise<Tool[] | Refusal> {
    const effectivePolicy = (await this.recorder.record(caller)) ?? this.currentPolicy(caller);
    if (effectivePolicy instanceof Refusal) return effectivePolicy;
    const allowed = await this.evaluator.toolsFor(caller.session, effectivePolicy, connector);
    const tools = await this.presentation.list(allowed, effectivePolicy);
    const view = this.state.view();
    if (view instanceof Refusal) return view;
    return tools.filter(({ name }) => !view.halts.refusal(caller.session.workspace, name));
  }

  /** A held call may wait for its answer. It then takes the whole path again, under the rules of that moment. */
  async #refuse(
    call: ToolCall,
    { refusal, wait }: Refused,
    decided: AuditEvent,
    timeline: Timeline,
  ): Promise<Authorized | Refusal> {
    this.throttle.note(call.caller.session, refusal);
    if (!(await wait?.())) return refusal;
    timeline.mark('hold');
    const caller = { ...call.caller, dispatchBy: Infinity };
    return this.#authorize({ ...call, caller, heldAs: decided }, timeline);
  }

  async #decide(call: ToolCall): Promise<Authorization> {
    const effectivePolicy = this.currentPolicy(call.caller, call.tool);
    if (effectivePolicy instanceof Refusal) return { refusal: effectivePolicy };
    try {
      return await this.evaluator.rule(call, effectivePolicy);
    } catch (err) {
      log.error({ err }, 'could not judge a call');
      return { refusal: NOT_EVALUATED };
    }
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

  /** A change of rules stops a call only if the new ones ask for more, or would send the tool something else. */
  recheck({ caller, tool }: ToolCall, { effectivePolicy, evaluated, decision }: Permit): Refusal | undefined {
    const current = this.currentPolicy(caller, tool);
    if (current instanceof Refusal) return current;
    if (current.context === effectivePolicy.context && current.policy === effectivePolicy.policy)
      return undefined;
    const again = decide(current.context, current.policy, evaluated);
    return again.refusal ?? (covers(decision, again) ? undefined : RULES_CHANGED);
  }

  #finish<Answer extends Presented['answer']>(
    decided: AuditEvent,
    presented: Presented & { answer: Answer },
    dispatch?: Parameters<typeof outcomeEvent>[2],
  ): Answer {
    this.events.add(outcomeEvent(decided, presented, dispatch));
    return presented.answer;
  }
}
