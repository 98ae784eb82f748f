import { retryAfterOf } from '#refusal';
import { sendProblem } from '#runtime/http';
import type { Route } from '../admission/route.ts';
import type { Endpoint } from './endpoint.ts';
import { HOOK } from './hook/hook.module.ts';
import { LLM } from './llm/llm.module.ts';
import { MCP } from './mcp/mcp.module.ts';
import { SESSIONS } from './sessions/sessions.module.ts';
import { SIGNED } from './signed/signed.module.ts';

export const ENDPOINTS: Endpoint[] = [SIGNED, MCP, HOOK, LLM, SESSIONS];

const BY_ROUTE = new Map<string | undefined, Endpoint>(
  ENDPOINTS.flatMap((endpoint) => endpoint.routes.map((route) => [route, endpoint])),
);

const ANY_OTHER: Route = {
  takesCalls: false,
  bodyLimit: 'request_bytes',
  refuse: (reply, refusal) =>
    sendProblem(reply.header('retry-after', retryAfterOf(refusal)), {
      status: refusal.httpStatus,
      detail: refusal.message,
      errors: [],
    }),
};

export function findEndpoint(pattern: string | undefined): Endpoint | undefined {
  return BY_ROUTE.get(pattern);
}

/** The health routes are left out, since they answer whatever the load. */
export function findRoute(pattern: string | undefined): Route | undefined {
  return findEndpoint(pattern) ?? (pattern === '/healthz' || pattern === '/readyz' ? undefined : ANY_OTHER);
}
