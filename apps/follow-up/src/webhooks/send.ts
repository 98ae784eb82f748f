import { Webhook as Signer } from 'standardwebhooks';
import { request } from 'undici';
import type { AuditEvent } from '#events';
import { slackMessage } from './slack.ts';
import type { Webhook } from './webhooks.ts';

const TIMEOUT_MS = 10_000;

/** One attempt. Answers why it failed, in words that hold nothing of the address, which may be a secret. */
export async function send(
  { url, format, secret, console_url }: Webhook,
  event: AuditEvent,
  stopped: AbortSignal,
): Promise<string | undefined> {
  const body = JSON.stringify(
    format === 'slack'
      ? slackMessage(event, console_url)
      : { type: event.type, timestamp: event.time, data: event },
  );
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'webhook-id': event.id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    ...(secret && { 'webhook-signature': new Signer(secret).sign(event.id, now, body) }),
  };
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  stopped.addEventListener('abort', abort);
  try {
    const response = await request(url, { method: 'POST', headers, body, signal: attempt.signal });
    await response.body.dump().catch(() => undefined);
    return response.statusCode < 300 ? undefined : `the receiver answered ${response.statusCode}`;
  } catch (error) {
    if (attempt.signal.aborted) return 'the receiver did not answer in time';
    return `the receiver could not be reached (${(error as NodeJS.ErrnoException).code ?? 'no cause given'})`;
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener('abort', abort);
  }
}
