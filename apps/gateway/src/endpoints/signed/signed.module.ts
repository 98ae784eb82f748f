import { Module } from '@nestjs/common';
import { malformed } from '#seal';
import { EndpointBaseModule } from '../endpoint-base.module.ts';
import type { Endpoint } from '../endpoint.ts';
import { sendRefusal } from '../seal-reply.ts';
import { SignedEndpoint } from './signed-endpoint.ts';
import { INVOKE_ROUTES, SignedController } from './signed.controller.ts';

@Module({ imports: [EndpointBaseModule], controllers: [SignedController], providers: [SignedEndpoint] })
class SignedModule {}

export const SIGNED: Endpoint = {
  name: 'signed',
  module: SignedModule,
  routes: INVOKE_ROUTES,
  takesCalls: true,
  bodyLimit: 'request_bytes',
  malformed,
  refuse: sendRefusal,
};
