import { Injectable } from '@nestjs/common';
import { type EventFields, sessionFields } from '#events';
import { type Claims, type SessionGrant, TOKEN_AUDIENCE, TOKEN_ISSUER } from '#seal';
import type { SessionRow } from '#store';
import { grantOf } from '../sessions/grant.ts';
import { TokenSigner } from './token-signer.ts';

@Injectable()
export class TokenIssuer {
  constructor(private readonly signer: TokenSigner) {}

  /** A token that never outlives its session, and the event to record before it is handed out. */
  async issue(session: SessionRow): Promise<{ grant: SessionGrant; event: EventFields }> {
    const key = await this.signer.currentKey();
    const iat = Math.floor(Date.now() / 1000);
    const claims: Claims = {
      iss: TOKEN_ISSUER,
      aud: TOKEN_AUDIENCE,
      sub: session.sub,
      scp: session.context,
      wid: session.wid,
      exec_id: session.id,
      tenant_id: session.workspace,
      jti: crypto.randomUUID(),
      iat,
      exp: Math.min(iat + key.tokenSeconds, Math.floor(session.expires_at.getTime() / 1000)),
    };
    const security_token = await key.sign(claims);
    return {
      grant: { ...grantOf(session), security_token },
      event: {
        type: 'TokenIssued',
        ...sessionFields(session),
        jti: claims.jti,
        security_token,
        token_key: { ...key.jwk },
        expires_at: new Date(claims.exp * 1000).toISOString(),
      },
    };
  }
}
