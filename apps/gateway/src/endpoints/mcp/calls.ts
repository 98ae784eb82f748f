import { Injectable } from '@nestjs/common';
import { isJsonObject, stringifyJson } from '#json';
import { toolError } from '#mcp';
import { Refusal } from '#refusal';
import { InFlight, log } from '#runtime';
import { Connectors, type Operation } from '../../connectors/index.ts';
import { Listings } from '../../pipeline/listings.ts';
import { Pipeline } from '../../pipeline/pipeline.ts';
import type { ToolCall, ToolReply } from '../../pipeline/tool-call.ts';
import { ToolNames } from '../tool-names.ts';
import { McpChannel } from './mcp-channel.ts';
import { checkParamHeaders } from './modern-headers.ts';
import { readOperation } from './read-call.ts';
import type { McpRequest, Outcome } from './request.ts';
import { Rounds } from './rounds.ts';
import { invalidParams, RpcError } from './rpc-error.ts';
import { Signals } from './signals.ts';

const MAX_NAME_LENGTH = 256;
const STATE_LOST = new Refusal(
  'UPSTREAM_FAILED',
  'The tool asked for input, but its state could not be kept.',
);
const OVER_QUOTA = new Refusal(
  'UPSTREAM_FAILED',
  'The tool asked for input, but this session has kept too much state within the hour.',
);

/** Hands the requests that are calls to the pipeline, and keeps each within reach of its client meanwhile. */
@Injectable()
export class Calls {
  readonly #running = new InFlight<McpChannel>();
  #lastKey = 0;

  constructor(
    private readonly pipeline: Pipeline,
    private readonly listings: Listings,
    private readonly connectors: Connectors,
    private readonly names: ToolNames,
    private readonly rounds: Rounds,
    signals: Signals,
  ) {
    signals.on('cancel', (address, { requestId }) => {
      for (const { origin, cancellation } of this.#runningFor(address))
        if (stringifyJson(origin.id) === stringifyJson(requestId)) cancellation.cancel();
    });
    signals.on('answer', (address, { questionId, reply }) => {
      for (const channel of this.#runningFor(address)) channel.answered(questionId, reply);
    });
  }

  async callTool(request: McpRequest): Promise<Outcome> {
    const { caller, connector, params } = request;
    const { workspace } = caller.session;
    const { name } = params;
    if (typeof name !== 'string' || name === '' || name.length > MAX_NAME_LENGTH)
      return invalidParams(`params.name must be a string of 1 to ${MAX_NAME_LENGTH} characters.`);
    const args = params['arguments'] ?? {};
    if (!isJsonObject(args)) return invalidParams('params.arguments must be an object.');
    const tool = connector ? `${connector}.${name}` : await this.names.resolve(workspace, name);

    if (request.modern) {
      const known = await this.connectors.find(workspace, tool);
      const unlike = known instanceof Refusal ? undefined : checkParamHeaders(request.headers, known, args);
      if (unlike && this.listings.mayUse(caller, tool)) return unlike;
    }
    const answer = await this.#run(request, {
      caller,
      tool,
      args,
      params,
      channel: undefined,
      isAbandoned: undefined,
    });
    return answer instanceof Refusal ? { result: toolError(answer) } : answer;
  }

  async operate(request: McpRequest, method: Operation): Promise<Outcome> {
    const call = readOperation(request, method, request.params);
    if (call instanceof RpcError) return call;
    if (method === 'completion/complete') {
      // Completions tell of what they complete.
      const { ref } = call.args;
      const of = isJsonObject(ref) && ref['type'] === 'ref/prompt' ? 'prompts/get' : 'resources/read';
      if (!this.listings.mayUse(request.caller, `${request.connector}.${of}`))
        return { result: { completion: { values: [] } } };
    }
    const answer = await this.#run(request, call);
    return answer instanceof Refusal ? RpcError.of(answer) : answer;
  }

  async #run(request: McpRequest, call: ToolCall): Promise<Outcome | Refusal> {
    const channel = (call.channel = new McpChannel(request));
    call.isAbandoned = () => channel.cancellation.cancelled;
    if (request.modern) {
      const round = await this.rounds.resume(call);
      if (round instanceof RpcError) return round;
      channel.round = round;
    }
    const key = ++this.#lastKey;
    this.#running.set(key, channel);
    let answer: ToolReply | Refusal;
    try {
      answer = await this.pipeline.callTool(call);
    } finally {
      this.#running.delete(key);
      channel.close();
    }
    if (!channel.cancellation.cancelled)
      return channel.state === undefined ? answer : this.#suspend(call, answer, channel.state);
    // A cancelled request gets no answer.
    request.responder.openStream();
    request.responder.end();
    return undefined;
  }

  async #suspend(call: ToolCall, answer: ToolReply | Refusal, state: string): Promise<ToolReply | Refusal> {
    if (!('result' in answer) || !isJsonObject(answer.result)) return answer;
    try {
      const requestState = await this.rounds.keep(call, state);
      return requestState ? { result: { ...answer.result, requestState } } : OVER_QUOTA;
    } catch (err) {
      log.error({ err }, 'could not keep the state of a request');
      return STATE_LOST;
    }
  }

  #runningFor(address: string): McpChannel[] {
    const all = Array.from(this.#running, ([, channel]) => channel);
    return all.filter(({ origin }) => origin.address === address);
  }
}
