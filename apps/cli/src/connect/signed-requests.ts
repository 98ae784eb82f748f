import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { signEnvelope } from '#client';
import { isJsonObject, type JsonObject, parseJson } from '#json';
import type { Reply } from '#mcp';
import { Refusal } from '#refusal';
import type { ErrorReply } from '#seal';
import { hasCode, messageOf } from '../failure.ts';
import { NotRunning, type SessionSource } from './session-source.ts';

const WAIT_FOR_GATEWAY_MS = 10_000;
const RETRY_MS = 250;
const UNSENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'];

/** The gateway applies its own, lower limit. */
export const MAX_DEPTH = 1500;

/** Numbers in a reply keep their exact spelling. */
type Outcome = Reply | Refusal;

/** Signs and sends one request. It waits out a restart of the gateway, and never repeats what may have run. */
export async function sendSigned(
  sessions: SessionSource,
  request: { method: string; params?: JsonObject },
  signal: AbortSignal,
): Promise<Outcome> {
  const deadline = Date.now() + WAIT_FOR_GATEWAY_MS;
  for (let wasDown = false; ; await sleep(RETRY_MS, undefined, { signal })) {
    const isLast = Date.now() > deadline;
    try {
      const session = await sessions.current();
      if (session instanceof Refusal) return session;
      const envelope = await signEnvelope(session, { jsonrpc: '2.0', id: crypto.randomUUID(), ...request });
      const outcome = await exchange(session.url, envelope, signal);
      // A gateway listens a moment before it is ready.
      const isStarting = wasDown && outcome instanceof Refusal && outcome.name === 'UNAVAILABLE';
      if (isLast || !isStarting) return outcome;
    } catch (error) {
      if (isLast || !(error instanceof NotRunning))
        return new Refusal('UNAVAILABLE', `Nothing ran: ${messageOf(error)}`);
      wasDown = true;
    }
  }
}

async function exchange(url: string, envelope: string, signal: AbortSignal): Promise<Outcome> {
  try {
    const reply = parseJson(await text(await post(`${url}/v1/invoke`, envelope, signal)), MAX_DEPTH);
    if (isJsonObject(reply) && isJsonObject(reply['payload'])) {
      const { result = null, error } = reply['payload'];
      return error === undefined ? { result } : { error };
    }
    const { name, message, details } = (reply as unknown as ErrorReply).error;
    return new Refusal(name, message, details);
  } catch (error) {
    if (hasCode(error, ...UNSENT)) throw new NotRunning(`cannot reach Callward at ${url}`);
    return new Refusal(
      'UPSTREAM_FAILED',
      `Callward's answer was lost (${messageOf(error)}). The tool may have run; check before calling it again.`,
    );
  }
}

// Not `fetch`, which gives up after five minutes: a tool may take longer.
function post(url: string, body: string, signal: AbortSignal): Promise<http.IncomingMessage> {
  const headers = { 'content-type': 'application/json', 'callward-cancel': 'on-close' };
  const options = { method: 'POST', headers, signal };
  return new Promise((resolve, reject) => {
    (url.startsWith('https:') ? https : http).request(url, options, resolve).on('error', reject).end(body);
  });
}
