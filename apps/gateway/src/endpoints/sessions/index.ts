import { BearerVerifier } from '../../identity/bearer-verifier.ts';
import { OAuthVerifier } from '../../identity/oauth-verifier.ts';
import { ProtectedResource, ProtectedResourceController } from '../../identity/protected-resource.ts';
import { AgentsController } from './agents.controller.ts';
import { Attestations } from './attestations.ts';
import { JwksController } from './jwks.controller.ts';
import { Refreshes } from './refreshes.ts';
import { SessionsController } from './sessions.controller.ts';

export const SESSION_CONTROLLERS = [
  SessionsController,
  AgentsController,
  JwksController,
  ProtectedResourceController,
];

export const SESSION_PROVIDERS = [Attestations, Refreshes, BearerVerifier, OAuthVerifier, ProtectedResource];
