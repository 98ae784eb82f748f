// The floor: the least that any gateway must do for a signed call. It verifies the token (once) and the signature,
// waits for JetStream to store one decision, and forwards the call. It has no policy, records no outcome, and
// nothing reads its stream. It shares no code with Callward.
import { hash } from 'node:crypto';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect, createInbox, headers, nanos } from '@nats-io/transport-node';
import { fastify } from 'fastify';
import { createRemoteJWKSet, type JWTPayload, jwtVerify } from 'jose';
import sodium from 'sodium-native';
import { Pool } from 'undici';

interface Envelope {
  security_token: string;
  signature: string;
  timestamp: string;
  payload: { params: { name: string } };
}

const settings = JSON.parse(process.env['SETTINGS'] ?? '') as Record<
  'nats' | 'jwks' | 'upstream' | 'publicKey',
  string
>;
const publicKey = Buffer.from(settings.publicKey, 'base64');
const tokenKeys = createRemoteJWKSet(new URL(settings.jwks));
const tokens = new Map<string, JWTPayload>();
const upstream = new Pool(settings.upstream);

const { host, username: user, password: pass } = new URL(settings.nats);
const nats = await connect({ servers: host, user, pass, noAsyncTraces: true });
const { streams } = await jetstreamManager(nats);
await streams.add({ name: 'FLOOR', subjects: ['floor'], duplicate_window: nanos(90_000) });

const inbox = createInbox();
const awaitingAck = new Map<string, (stored: boolean) => void>();
let queued: (() => void)[] = [];
let published = 0;
nats.subscribe(`${inbox}.*`, {
  callback(_, ack) {
    const { seq, duplicate } = ack.json<{ seq?: number; duplicate?: boolean }>();
    awaitingAck.get(ack.subject)?.(Boolean(seq) && !duplicate);
    awaitingAck.delete(ack.subject);
  },
});

function record(id: string, decision: object): Promise<boolean> {
  return new Promise((resolve) => {
    const publish = () => {
      const [reply, header] = [`${inbox}.${published++}`, headers()];
      header.append('Nats-Msg-Id', id);
      awaitingAck.set(reply, resolve);
      nats.publish('floor', Buffer.from(JSON.stringify(decision)), { reply, headers: header });
    };
    if (queued.push(publish) > 1) return;
    setImmediate(() => {
      for (const each of queued) each();
      queued = [];
    });
  });
}

function forward(payload: object): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    upstream.dispatch(
      {
        path: '/',
        method: 'POST',
        headers: ['content-type', 'application/json'],
        body: JSON.stringify(payload),
      },
      {
        onRequestStart() {},
        onResponseStart() {},
        onResponseData: (_, chunk) => void chunks.push(chunk),
        onResponseEnd: () => resolve(Buffer.concat(chunks).toString()),
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}

function canonical(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  const member = (key: string) => `${JSON.stringify(key)}:${canonical(value[key as keyof typeof value])}`;
  return `{${Object.keys(value).sort().map(member).join(',')}}`;
}

const app = fastify({ bodyLimit: 4 * 2 ** 20 });
app.post<{ Body: Envelope }>('/v1/invoke', async ({ body }, reply) => {
  const { security_token, signature, payload } = body;
  let claims = tokens.get(security_token);
  if (!claims) tokens.set(security_token, (claims = (await jwtVerify(security_token, tokenKeys)).payload));

  const timestamp = Math.floor(Date.parse(body.timestamp) / 1000);
  const message = Buffer.from(canonical({ payload, security_token, timestamp }));
  const signed = sodium.crypto_sign_verify_detached(Buffer.from(signature, 'base64'), message, publicKey);
  if (!signed || Math.abs(Date.now() / 1000 - timestamp) > 30) return reply.code(401).send();

  const digest = hash('sha256', message, 'base64url');
  const decision = {
    ...claims,
    tool_name: payload.params.name,
    verdict: 'allow',
    digest,
    signature,
    timestamp,
  };
  if (!(await record(digest, decision))) return reply.code(401).send();

  reply.type('application/json');
  return `{"protocol":"seal/v1","status":"success","payload":${await forward(payload)}}`;
});
process.send?.(await app.listen({ host: '127.0.0.1', port: 0 }));
process.on('disconnect', () => process.exit());
