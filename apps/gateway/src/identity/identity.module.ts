import { Module } from '@nestjs/common';
import { StateModule } from '../state/state.module.ts';
import { BearerVerifier } from './bearer-verifier.ts';
import { EnvelopeVerifier } from './envelope-verifier.ts';
import { OAuthVerifier } from './oauth-verifier.ts';
import { ProtectedResource, ProtectedResourceController } from './protected-resource.ts';
import { SessionsClient } from './sessions-client.ts';
import { TokenVerifier } from './token-verifier.ts';

const SHARED = [EnvelopeVerifier, BearerVerifier, ProtectedResource, SessionsClient];

@Module({
  imports: [StateModule],
  controllers: [ProtectedResourceController],
  providers: [...SHARED, TokenVerifier, OAuthVerifier],
  exports: SHARED,
})
export class IdentityModule {}
