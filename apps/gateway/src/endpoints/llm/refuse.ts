import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Api, errorBody } from '#llm';
import { type Refusal, retryAfterOf } from '#refusal';

/** A forbidden tool is a fault of the request. */
function statusOf({ name, httpStatus }: Refusal): number {
  return name === 'FIREWALL_BLOCKED' ? 400 : httpStatus;
}

/** By the client's own header, so that a stranger learns nothing of the providers. */
export function apiOf({ headers }: IncomingMessage): Api {
  return headers['anthropic-version'] || headers['x-api-key'] ? 'anthropic' : 'openai';
}

/** Answers as the provider would, so that its clients show the message. */
export function refuse(
  response: ServerResponse,
  api: Api,
  refusal: Refusal,
  status = statusOf(refusal),
): void {
  const body = Buffer.from(JSON.stringify(errorBody(api, refusal, status)));
  const wait = retryAfterOf(refusal);
  if (wait) response.setHeader('retry-after', wait);
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
}
