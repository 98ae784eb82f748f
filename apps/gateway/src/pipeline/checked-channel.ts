import { isJsonObject, type JsonObject } from '#json';
import type { StepsMet } from '#policy';
import { Refusal } from '#refusal';
import { progressNumbers, hidesFields } from '#results';
import type { ClientChannel, Channel } from '../connectors/index.ts';
import type { Caller } from '../identity/caller.ts';
import { answeredSoFar } from './answers.ts';
import type { CallEvaluator } from './call-evaluator.ts';
import type { Permit } from './permit.ts';
import { presentMessage } from './results/present-message.ts';
import { packState, unpackState } from './round-state.ts';
import type { InlineSequences } from './steps/sequences/inline-sequences.ts';
import type { ToolCall, ToolReply } from './tool-call.ts';

/** The part of the pipeline that it calls. */
interface PolicyChecks {
  currentPolicy(caller: Caller): unknown;
  recheck(call: ToolCall, permit: Permit): Refusal | undefined;
}

const DECLINED: ToolReply = { error: { code: -32603, message: 'The client answered with an error.' } };

/** Applies the rules to the messages between a server and the client of one running call, in both directions. */
export class CheckedChannel implements ClientChannel {
  readonly client;
  readonly cancellation;
  readonly round;
  /** Each tells the inline sequences that a counted answer is no longer running. */
  #completions: Permit['complete'][] | undefined;
  #isClosed = false;

  constructor(
    private readonly call: ToolCall,
    private readonly channel: Channel,
    private readonly permit: Permit,
    private readonly pipeline: PolicyChecks,
    private readonly evaluator: CallEvaluator,
    private readonly sequences: InlineSequences,
  ) {
    this.client = channel.client;
    this.cancellation = channel.cancellation;
    this.round = channel.round && { state: unpackState(channel.round.state).state, answers: permit.answers };
  }

  notify(method: string, params: JsonObject): void {
    const isBare = method === 'notifications/progress' && hidesFields(this.permit.tool.settings.present);
    const shown = this.#present(isBare ? progressNumbers(params) : params);
    if (!(shown instanceof Refusal)) this.channel.notify(method, shown);
  }

  async request(method: string, params: JsonObject): Promise<ToolReply> {
    const shown = this.#present(params);
    if (shown instanceof Refusal) return errorOf(shown);
    const reply = await this.channel.request(method, shown);
    // The text of an error would be input that no rule has read.
    if (!('result' in reply) || !isJsonObject(reply.result)) return DECLINED;
    const answer = await this.evaluator.checkAnswer(this.permit, reply.result, (steps) =>
      this.#countSteps(steps),
    );
    const result = this.precondition() ?? answer;
    return result instanceof Refusal ? errorOf(result) : { result };
  }

  /** Call it when the tool has answered or failed. */
  close(): void {
    this.#isClosed = true;
    for (const complete of this.#completions?.splice(0) ?? []) void complete?.();
  }

  saveRequestState(state: string): void {
    this.channel.saveRequestState(packState(state, answeredSoFar(this.permit)));
  }

  precondition(): Refusal | undefined {
    return this.pipeline.recheck({ ...this.call, caller: this.#caller() }, this.permit);
  }

  sessionEnded(): () => boolean {
    const [pipeline, caller] = [this.pipeline, this.#caller()];
    return () => {
      const currentPolicy = pipeline.currentPolicy(caller);
      return currentPolicy instanceof Refusal && currentPolicy.httpStatus === 401;
    };
  }

  async #countSteps(steps: StepsMet): Promise<Refusal | undefined> {
    const { refusal, complete } = await this.sequences.countAnswer(this.call, this.permit, steps);
    (this.#completions ??= []).push(complete);
    if (this.#isClosed) this.close();
    return refusal;
  }

  // The deadline is for a decision's first dispatch. An answer may come minutes later.
  #caller(): Caller {
    return { ...this.call.caller, dispatchBy: Infinity };
  }

  #present(params: JsonObject): JsonObject | Refusal {
    return presentMessage(this.permit.effectivePolicy, this.permit.evaluated, params);
  }
}

function errorOf({ code, message }: Refusal): ToolReply {
  return { error: { code, message } };
}
