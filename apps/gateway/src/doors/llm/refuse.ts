import type { ServerResponse } from 'node:http';
import { type Api, errorBody } from '#llm';
import type { Refusal } from '#seal';

/** A forbidden tool is a fault of the request. */
function statusOf({ name, httpStatus }: Refusal): number {
  return name === 'FIREWALL_BLOCKED' ? 400 : httpStatus;
}

/** Answers as the provider would, so that its clients show the message. */
export function refuse(
  response: ServerResponse,
  api: Api,
  refusal: Refusal,
  status = statusOf(refusal),
): void {
  const body = Buffer.from(JSON.stringify(errorBody(api, refusal, status)));
  response.writeHead(status, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
}
