import { Injectable } from '@nestjs/common';
import { Refusal } from '#refusal';
import { type Envelope, FRESHNESS_SECONDS } from '#seal';
import type { GatewayView, Session } from '../state/gateway-view.ts';
import { LiveState } from '../state/live-state.ts';
import { Rejection } from '../audit/rejections.ts';
import { type Caller, liveSession } from './caller.ts';
import { type Digests, verifySignature } from './signature.ts';
import { type Token, TokenVerifier } from './token-verifier.ts';

/** An envelope can first be used 30 s before its time, NATS then knows it for 90 s, and clocks may be 15 s apart. */
const DISPATCH_WITHIN_SECONDS = 45;

const TOKEN_EXPIRED = new Refusal('TOKEN_EXPIRED', 'The security token has expired. Get a new one.', {
  reason: 'token_expired',
});
const CLAIMS_DISAGREE = new Refusal(
  'TOKEN_VERIFICATION_FAILED',
  'The security token is not for this session.',
);
const STALE = new Refusal(
  'TOKEN_EXPIRED',
  `The timestamp is more than ${FRESHNESS_SECONDS} seconds from the gateway's clock. Check yours, and sign again.`,
  { reason: 'stale_timestamp' },
);

/**
 * Checks 2 to 8 of an envelope, in order. Check 1 is its shape. That it is new is learnt when its decision is
 * recorded, and check 9 is the pipeline's.
 */
@Injectable()
export class EnvelopeVerifier {
  constructor(
    private readonly state: LiveState,
    private readonly tokens: TokenVerifier,
  ) {}

  async identify(envelope: Envelope): Promise<Caller | Rejection> {
    const view = this.state.view();
    if (view instanceof Refusal) return new Rejection(view, undefined, { door: 'signed' });
    const claims = await this.tokens.verify(envelope.security_token, view);
    if (claims instanceof Refusal) return new Rejection(claims, undefined, { door: 'signed' });
    return checkEnvelope(envelope, claims, view, Date.now());
  }

  /** For a stream that an envelope opened. It lasts as long as the session that holds the same key. */
  recheck(caller: Caller): Caller | Rejection {
    const { workspace, id, public_key } = caller.session;
    const view = this.state.view();
    const session = view instanceof Refusal ? view : liveSession(view, workspace, id, Date.now());
    if (session instanceof Refusal) return new Rejection(session, undefined, caller.evidence);
    return session.public_key === public_key
      ? { ...caller, session }
      : new Rejection(CLAIMS_DISAGREE, undefined, caller.evidence);
  }
}

/** `claims` are ours, but anyone may have copied the token: the caller is unknown until the signature holds. */
function checkEnvelope(
  envelope: Envelope,
  claims: Token,
  view: GatewayView,
  now: number,
): Caller | Rejection | Promise<Caller | Rejection> {
  const named = {
    workspace: claims.tenant_id,
    id: claims.exec_id,
    context: claims.scp,
    sub: claims.sub,
    wid: claims.wid,
  };
  const reject = (refusal: Refusal) => new Rejection(refusal, named, { door: 'signed', jti: claims.jti });

  if (now >= claims.exp * 1000) return reject(TOKEN_EXPIRED);

  const session = liveSession(view, named.workspace, named.id, now);
  if (session instanceof Refusal) return reject(session);
  if (!session.public_key || session.context !== claims.scp || session.sub !== claims.sub)
    return reject(CLAIMS_DISAGREE);

  const checkTime = (digests: Digests | Refusal) => {
    if (digests instanceof Refusal) return reject(digests);
    if (Math.abs(Math.floor(now / 1000) - envelope.timestamp) > FRESHNESS_SECONDS) return reject(STALE);
    return signedCaller(envelope, claims, session, digests);
  };
  const verified = verifySignature(session.id, envelope, session.public_key);
  return verified instanceof Promise ? verified.then(checkTime) : checkTime(verified);
}

function signedCaller(envelope: Envelope, claims: Token, session: Session, digests: Digests): Caller {
  const { signature, timestamp } = envelope;
  return {
    session,
    evidence: { door: 'signed', jti: claims.jti, signature, timestamp, payload_digest: digests.payload },
    payload: envelope.payload,
    onceId: digests.message,
    validFrom: (timestamp - FRESHNESS_SECONDS) * 1000,
    dispatchBy: (timestamp + DISPATCH_WITHIN_SECONDS) * 1000,
    arrival: undefined,
  };
}
