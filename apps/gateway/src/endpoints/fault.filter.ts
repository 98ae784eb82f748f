import { type ArgumentsHost, Catch } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { keepOpen, ProblemFilter, requestFaultStatus } from '#runtime/http';
import { errorReply, malformed } from '#seal';
import type { EndpointName } from '../identity/caller.ts';
import { ATTEST_ROUTE, REFRESH_ROUTE } from './sessions/agents.controller.ts';
import { GatewaySettings } from '../settings.ts';
import { HOOK_ROUTE } from './hook/hook.controller.ts';
import { LLM_ROUTE, LlmEndpoint } from './llm/index.ts';
import { MCP_ROUTES, rejectMcp } from './mcp/index.ts';
import { type Answer, SignedEndpoint } from './signed/signed-endpoint.ts';
import { INVOKE_ROUTES, sendAnswer } from './signed/signed.controller.ts';

const SEAL_ROUTES = [...INVOKE_ROUTES, HOOK_ROUTE, ATTEST_ROUTE, REFRESH_ROUTE];

const FAULT = new Refusal(
  'UPSTREAM_FAILED',
  'The gateway failed while it served this call. The tool may have run.',
);

/** Answers a request that failed outside its endpoint, such as one that is too large, in that endpoint's own form. */
@Catch()
export class FaultFilter extends ProblemFilter {
  constructor(
    private readonly settings: GatewaySettings,
    private readonly signed: SignedEndpoint,
    private readonly llm: LlmEndpoint,
  ) {
    super();
  }

  override catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const route = reply.request.routeOptions.url ?? '';
    if (MCP_ROUTES.includes(route))
      return rejectMcp(keepOpen(reply), requestFaultStatus(error), this.settings.limits);
    if (route === LLM_ROUTE)
      return this.llm.reject(reply.request.raw, reply.hijack().raw, requestFaultStatus(error));
    if (!SEAL_ROUTES.includes(route)) return super.catch(error, host);
    sendAnswer(keepOpen(reply), this.#answerSigned(error, route === HOOK_ROUTE ? 'hook' : 'signed'));
  }

  #answerSigned(error: unknown, door: EndpointName): Answer {
    const status = requestFaultStatus(error);
    if (status === 413) {
      return this.signed.reject(
        malformed(`it is over ${this.settings.limits.request_bytes} bytes`),
        status,
        door,
      );
    }
    if (status) return this.signed.reject(malformed('its HTTP headers do not fit its body'), 400, door);
    log.error({ err: error }, 'a call failed');
    return { status: FAULT.httpStatus, body: errorReply(FAULT) };
  }
}
