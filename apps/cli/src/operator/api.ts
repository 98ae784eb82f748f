import { CallwardError, requestJson } from '#client';
import type { AuditEvent } from '#events';
import { stringifyJson } from '#json';
import { Failure, messageOf, UsageError } from '../failure.ts';
import type { Callward } from '../stack/locate.ts';

export type Control = Pick<Callward, 'controlUrl' | 'token'>;

/** One request to the operator API. What goes wrong is thrown in the words and with the exit code for a terminal. */
export async function askControl<Reply>(
  { controlUrl, token }: Control,
  path: string,
  method = 'GET',
  body?: unknown,
): Promise<Reply> {
  try {
    return await requestJson<Reply>(controlUrl, `/api/workspace${path}`, {
      token,
      method,
      body: body === undefined ? undefined : stringifyJson(body),
    });
  } catch (error) {
    if (error instanceof CallwardError) throw new (error.code === 400 ? UsageError : Failure)(error.message);
    throw new Failure(`cannot reach ${controlUrl}: ${messageOf((error as Error).cause ?? error)}`);
  }
}

/** The newest `limit` events that pass the filters, newest first. */
export async function* readEvents(control: Control, filters: Record<string, string>, limit: number) {
  const query = new URLSearchParams(filters);
  for (let left = limit; left > 0;) {
    query.set('limit', String(Math.min(left, 1000)));
    const page = await askControl<{ items: AuditEvent[]; next_cursor: string | null }>(
      control,
      `/firewall/events?${query.toString()}`,
    );
    yield* page.items;
    if (page.next_cursor === null) return;
    query.set('cursor', page.next_cursor);
    left -= page.items.length;
  }
}
