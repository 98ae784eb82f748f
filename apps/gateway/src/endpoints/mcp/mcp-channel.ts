import { randomUUID } from 'node:crypto';
import type { JsonObject } from '#json';
import { CODES, LOG_LEVELS } from '#mcp';
import type { Channel, Client, Round } from '../../connectors/index.ts';
import type { ToolReply } from '../../pipeline/tool-call.ts';
import { isRequestId, metaOf, type RequestId } from './message.ts';
import type { McpRequest } from './request.ts';

const UNANSWERED: ToolReply = { error: { code: CODES.internal, message: 'The client gave no answer.' } };
export const MAX_QUESTIONS = 32;

export function clientOf({ caller, modern, clientSettings, address }: McpRequest): Client {
  const { capabilityFlags, logLevel, rootsChanges = 0 } = clientSettings;
  const rootsKey = capabilityFlags === 0 ? undefined : `${address} ${rootsChanges}`;
  return { sessionId: caller.session.id, acceptsRequests: !modern, capabilityFlags, logLevel, rootsKey };
}

/** Sends notifications and requests to the client while its call runs. */
export class McpChannel implements Channel {
  readonly client: Client;
  readonly cancellation;
  round?: Round;
  /** The server's `requestState`, if it ended this round with one. */
  state?: string;
  #questions?: Map<RequestId, (reply: ToolReply) => void>;

  constructor(readonly origin: McpRequest) {
    this.client = clientOf(origin);
    this.cancellation = origin.responder.cancellation;
  }

  notify(method: string, params: JsonObject): void {
    const { responder, clientSettings, params: asked } = this.origin;
    if (method === 'notifications/progress') {
      const progressToken = metaOf(asked)?.['progressToken'];
      if (isRequestId(progressToken)) responder.send({ method, params: { ...params, progressToken } });
    } else if (clientSettings.logLevel && severity(params['level']) >= severity(clientSettings.logLevel)) {
      responder.send({ method, params });
    }
  }

  request(method: string, params: JsonObject): Promise<ToolReply> {
    const questions = (this.#questions ??= new Map());
    const id = randomUUID();
    if (questions.size >= MAX_QUESTIONS || !this.origin.responder.send({ id, method, params }))
      return Promise.resolve(UNANSWERED);
    return new Promise((resolve) => questions.set(id, resolve));
  }

  saveRequestState(state: string): void {
    this.state = state;
  }

  answered(questionId: RequestId, reply: ToolReply): void {
    this.#questions?.get(questionId)?.(reply);
    this.#questions?.delete(questionId);
  }

  /** Withdraws the questions that are still open. */
  close(): void {
    for (const requestId of this.#questions?.keys() ?? []) {
      this.origin.responder.send({ method: 'notifications/cancelled', params: { requestId } });
      this.answered(requestId, UNANSWERED);
    }
  }
}

function severity(level: unknown): number {
  return LOG_LEVELS.findIndex((each) => each === level);
}
