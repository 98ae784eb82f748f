import { setTimeout as sleep } from 'node:timers/promises';
import { createParser } from 'eventsource-parser';
import type { AuditEvent } from '#events';
import { Failure, say } from '../failure.ts';
import { askControl, type Control } from './api.ts';

const RECONNECT_MS = 1000;

/** Hands over each event as it is stored. A broken feed is resumed where it stopped, until the key is refused. */
export async function followEvents(
  control: Control,
  filters: Record<string, string>,
  onEvent: (event: AuditEvent) => void,
): Promise<never> {
  const query = new URLSearchParams(filters).toString();
  // The list takes the same key and filters, and so says what is wrong with them.
  await askControl(control, `/firewall/events?limit=1&${query}`);
  const url = `${control.controlUrl.replace(/\/$/, '')}/api/workspace/firewall/events/stream?${query}`;

  for (let lastId = ''; ; await sleep(RECONNECT_MS)) {
    const headers = { authorization: `Bearer ${control.token}`, 'last-event-id': lastId };
    const response = await fetch(url, { headers, redirect: 'error' }).catch(() => undefined);
    if (!response?.ok) {
      await response?.body?.cancel();
      if (response && response.status < 500)
        throw new Failure(`the feed was refused: HTTP status ${response.status}`);
      continue;
    }
    say('following events; Ctrl-C stops');
    lastId = response.headers.get('last-event-id') ?? lastId;
    const parser = createParser({
      onEvent({ id = lastId, data }) {
        lastId = id;
        onEvent(JSON.parse(data) as AuditEvent);
      },
    });
    await response.body
      ?.pipeThrough(new TextDecoderStream())
      .pipeTo(new WritableStream({ write: (text) => parser.feed(text) }))
      .catch(() => undefined);
    say('the feed ended; trying to resume it');
  }
}
