import { randomUUID } from 'node:crypto';
import type { JsonObject } from '#json';
import { CODES } from '#mcp';
import { type Channel, type Client, LOG_LEVELS, type Round } from '../../connectors/index.ts';
import type { ToolReply } from '../../pipeline/tool-call.ts';
import { isRequestId, metaOf, type RequestId } from './message.ts';
import type { McpRequest } from './request.ts';

const UNANSWERED: ToolReply = { error: { code: CODES.internal, message: 'The client gave no answer.' } };
export const MAX_QUESTIONS = 32;

export function clientOf({ caller, modern, profile, address }: McpRequest): Client {
  const { abilities, logLevel, rootsChanges = 0 } = profile;
  const rootsKey = abilities === 0 ? undefined : `${address} ${rootsChanges}`;
  return { owner: caller.session.id, takesRequests: !modern, abilities, logLevel, rootsKey };
}

/** The way back to the client while its call runs. */
export class McpChannel implements Channel {
  readonly client: Client;
  readonly cancellation;
  round?: Round;
  /** The server's `requestState`, if it ended this round with one. */
  state?: string;
  #questions?: Map<RequestId, (reply: ToolReply) => void>;

  constructor(readonly request: McpRequest) {
    this.client = clientOf(request);
    this.cancellation = request.responder.cancellation;
  }

  tell(method: string, params: JsonObject): void {
    const { responder, profile, params: asked } = this.request;
    if (method === 'notifications/progress') {
      const progressToken = metaOf(asked)?.['progressToken'];
      if (isRequestId(progressToken)) responder.send({ method, params: { ...params, progressToken } });
    } else if (profile.logLevel && severity(params['level']) >= severity(profile.logLevel)) {
      responder.send({ method, params });
    }
  }

  ask(method: string, params: JsonObject): Promise<ToolReply> {
    const questions = (this.#questions ??= new Map());
    const id = randomUUID();
    if (questions.size >= MAX_QUESTIONS || !this.request.responder.send({ id, method, params }))
      return Promise.resolve(UNANSWERED);
    return new Promise((resolve) => questions.set(id, resolve));
  }

  keepState(state: string): void {
    this.state = state;
  }

  answered(questionId: RequestId, reply: ToolReply): void {
    this.#questions?.get(questionId)?.(reply);
    this.#questions?.delete(questionId);
  }

  /** Withdraws the questions that are still open. */
  close(): void {
    for (const requestId of this.#questions?.keys() ?? []) {
      this.request.responder.send({ method: 'notifications/cancelled', params: { requestId } });
      this.answered(requestId, UNANSWERED);
    }
  }
}

function severity(level: unknown): number {
  return LOG_LEVELS.findIndex((each) => each === level);
}
