import { Module } from '@nestjs/common';
import { malformed } from '#seal';
import { EndpointBaseModule } from '../endpoint-base.module.ts';
import type { Endpoint } from '../endpoint.ts';
import { sendRefusal } from '../seal-reply.ts';
import { ATTEST_ROUTE, AgentsController, REFRESH_ROUTE } from './agents.controller.ts';
import { Attestations } from './attestations.ts';
import { JwksController } from './jwks.controller.ts';
import { Refreshes } from './refreshes.ts';
import { SessionsController } from './sessions.controller.ts';

@Module({
  imports: [EndpointBaseModule],
  controllers: [SessionsController, AgentsController, JwksController],
  providers: [Attestations, Refreshes],
})
class SessionsModule {}

export const SESSIONS: Endpoint = {
  name: 'signed',
  module: SessionsModule,
  routes: [ATTEST_ROUTE, REFRESH_ROUTE],
  takesCalls: false,
  bodyLimit: 'request_bytes',
  malformed,
  refuse: sendRefusal,
};
