import { Module } from '@nestjs/common';
import { EndpointBaseModule } from '../endpoint-base.module.ts';
import type { Endpoint } from '../endpoint.ts';
import { unreadable } from '../unreadable.ts';
import { EmittedCalls } from './emitted-calls.ts';
import { LlmEndpoint } from './llm-endpoint.ts';
import { LLM_ROUTE, LlmController } from './llm.controller.ts';
import { DeniedCallOutputs } from './denied-call-outputs.ts';
import { Providers } from './providers.ts';
import { apiOf, refuse } from './refuse.ts';

@Module({
  imports: [EndpointBaseModule],
  controllers: [LlmController],
  providers: [LlmEndpoint, Providers, EmittedCalls, DeniedCallOutputs],
})
class LlmModule {}

export const LLM: Endpoint = {
  name: 'llm',
  module: LlmModule,
  routes: [LLM_ROUTE],
  takesCalls: true,
  bodyLimit: 'llm_request_bytes',
  // The relay keeps a body only as bytes.
  bodyCopies: 1,
  malformed: unreadable,
  refuse: (reply, refusal, status) => refuse(reply.hijack().raw, apiOf(reply.request.raw), refusal, status),
};
