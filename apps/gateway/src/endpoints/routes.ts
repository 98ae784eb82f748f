import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Limits } from '#config';
import { type Refusal, retryAfterOf } from '#refusal';
import { sendProblem } from '#runtime/http';
import { errorReply } from '#seal';
import { HOOK_ROUTE } from './hook/hook.controller.ts';
import { apiOf, LLM_ROUTE, refuse } from './llm/index.ts';
import { MCP_ROUTES, Responder, RpcError } from './mcp/index.ts';
import { INVOKE_ROUTES, sendAnswer } from './signed/signed.controller.ts';
import { ATTEST_ROUTE, REFRESH_ROUTE } from './sessions/agents.controller.ts';

/** What admission must know of a route. */
export interface Route {
  /** It takes agents' calls, and learns their session as soon as it has their body. */
  takesCalls: boolean;
  isRelay: boolean;
  bodyLimit: number;
  /** In the route's own form of error. */
  reject(request: FastifyRequest, reply: FastifyReply, refusal: Refusal): void;
}

const inSeal: Route['reject'] = (_, reply, refusal) =>
  sendAnswer(reply, { status: refusal.httpStatus, body: errorReply(refusal) });

const inMcp: Route['reject'] = (_, reply, refusal) =>
  new Responder(reply.hijack().raw).fail(RpcError.of(refusal, refusal.httpStatus));

const asProvider: Route['reject'] = ({ raw }, reply, refusal) =>
  refuse(reply.hijack().raw, apiOf(raw), refusal);

const asProblem: Route['reject'] = (_, reply, refusal) =>
  sendProblem(reply.header('retry-after', retryAfterOf(refusal)), {
    status: refusal.httpStatus,
    detail: refusal.message,
    errors: [],
  });

/** Finds a route by its pattern. The health routes are none: they answer whatever the load. */
export function routeFinder(limits: Limits): (url: string | undefined) => Route | undefined {
  const other: Route = {
    takesCalls: false,
    isRelay: false,
    bodyLimit: limits.request_bytes,
    reject: asProblem,
  };
  const door = { ...other, takesCalls: true };
  const routes = new Map<string | undefined, Route>();
  for (const url of [...INVOKE_ROUTES, HOOK_ROUTE]) routes.set(url, { ...door, reject: inSeal });
  for (const url of [ATTEST_ROUTE, REFRESH_ROUTE]) routes.set(url, { ...other, reject: inSeal });
  for (const url of MCP_ROUTES) routes.set(url, { ...door, reject: inMcp });
  routes.set(LLM_ROUTE, {
    ...door,
    isRelay: true,
    bodyLimit: limits.llm_request_bytes,
    reject: asProvider,
  });
  return (url) => routes.get(url) ?? (url === '/healthz' || url === '/readyz' ? undefined : other);
}
