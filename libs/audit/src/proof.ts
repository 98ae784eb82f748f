import { compactVerify, type JWK } from 'jose';
import type { AuditEvent } from '#events';
import { type Json, parseJson, repeatsKey, stringifyJson } from '#json';
import { Refusal } from '#refusal';
import { canonicalJson, canonicalMessage, claimsSchema, readEnvelope, TOKEN_ALGORITHMS } from '#seal';
import { digestOf, statementProblem, type Statement, type Trust } from './checkpoint.ts';
import { isValidSignature } from './keys.ts';
import { tryParseJson } from './lines.ts';

/** The highest JSON nesting limit that a gateway can be configured with. */
const MAX_DEPTH = 1000;

/** A row with the checkpoint that should sign it. Neither is trusted yet. */
export interface SignedRow {
  seq: number;
  body: string;
  checkpoint?: Statement;
}

/** A call's event, and for a signed call the `SessionCreated` and `TokenIssued` that go with it. */
export interface Evidence {
  event: SignedRow;
  session?: SignedRow;
  token?: SignedRow;
}

export interface Proof {
  event: Partial<AuditEvent>;
  /** What was shown, in order. */
  shown: string[];
  /** The first step that failed. */
  problem?: string;
  /** Whether the agent's own signature covers the payload, and not only the gateway's record. */
  signed_by_agent: boolean;
}

export const eventIn = ({ body }: Pick<SignedRow, 'body'>) =>
  (tryParseJson(body) ?? {}) as Partial<AuditEvent>;

/** Checks the JSON of a payload, or of its envelope, against the record. It needs no live key. */
export async function prove(evidence: Evidence, disclosed: string, trust: Trust): Promise<Proof> {
  const event = eventIn(evidence.event);
  const shown: string[] = [];
  const fails = (problem: string) => ({ event, shown, problem, signed_by_agent: false });
  const unsigned = (signedRow: SignedRow) => rowProblem(signedRow, event.workspace ?? '', trust);

  const problem = unsigned(evidence.event);
  if (problem) return fails(problem);
  shown.push(`the event is row ${evidence.event.seq} of the signed trail`);

  if (!event.payload_digest) return fails('this event has no payload: name the decision about a call');
  const payload = serializationsOf(disclosed).find((text) => digestOf(text) === event.payload_digest);
  if (payload === undefined)
    return fails('this is not the payload of that call (a number must keep its spelling: 1.0 is not 1)');
  shown.push('the payload has the recorded digest');
  if (event.signature === undefined) return { event, shown, signed_by_agent: false };

  const { session, token } = evidence;
  if (!session || !token)
    return fails(`the trail has no ${session ? 'TokenIssued' : 'SessionCreated'} for this call`);
  const credentialProblem = unsigned(session) ?? unsigned(token);
  if (credentialProblem) return fails(credentialProblem);

  const issued = eventIn(token);
  if (!(await tokenIsFor(event, issued))) return fails('the recorded token was not issued for this session');
  shown.push(`the token in row ${token.seq} was issued for this session`);

  const { type, session_id, public_key = '' } = eventIn(session);
  const message = canonicalMessage(payload, issued.security_token ?? '', event.timestamp ?? 0);
  const holds = isValidSignature(
    Buffer.from(event.signature, 'base64'),
    message,
    Buffer.from(public_key, 'base64'),
  );
  if (!holds || type !== 'SessionCreated' || session_id !== event.session_id)
    return fails("the recorded signature does not hold under the session's public key");
  shown.push(`the session's key in row ${session.seq} signed the payload, the token and the time`);
  return { event, shown, signed_by_agent: true };
}

function rowProblem({ seq, body, checkpoint }: SignedRow, workspace: string, trust: Trust) {
  if (checkpoint?.kind !== 'checkpoint') return `no checkpoint signs row ${seq}`;
  const problem = statementProblem(checkpoint, workspace, trust);
  if (problem) return `the checkpoint for row ${seq} ${problem}`;
  return checkpoint.digests[seq - checkpoint.first] === digestOf(body)
    ? undefined
    : `row ${seq} is not the event that was signed`;
}

/** The agent chose the order of the keys. An endpoint that digests the bytes it got saw its spacing too. */
function serializationsOf(text: string): string[] {
  const disclosed = parseJson(text, MAX_DEPTH);
  // A reader may believe the first of two keys, and the parser has kept the second.
  if (repeatsKey(text, disclosed)) return [text, text.trim()];
  const payloads = [disclosed, ...payloadIn(disclosed)];
  const canonical = payloads.flatMap((payload) => [canonicalJson(payload), canonicalJson(payload, 'utf-16')]);
  return [...canonical, text, text.trim(), stringifyJson(disclosed)];
}

/** Only of an envelope and nothing more: any other field would look as if it had been proved too. */
function payloadIn(disclosed: Json): Json[] {
  const envelope = readEnvelope(disclosed);
  if (envelope instanceof Refusal) return [];
  return Object.keys(disclosed ?? {}).every((key) => Object.hasOwn(envelope, key)) ? [envelope.payload] : [];
}

async function tokenIsFor(event: Partial<AuditEvent>, issued: Partial<AuditEvent>): Promise<boolean> {
  try {
    const options = { algorithms: [...TOKEN_ALGORITHMS] };
    const { payload } = await compactVerify(issued.security_token ?? '', issued.token_key as JWK, options);
    const claims = claimsSchema.parse(JSON.parse(Buffer.from(payload).toString()));
    return (
      claims.jti === event.jti && claims.exec_id === event.session_id && claims.tenant_id === event.workspace
    );
  } catch {
    return false;
  }
}
