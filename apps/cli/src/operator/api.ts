import { CallwardError, requestJson } from '#client';
import type { AuditEvent } from '#events';
import { stringifyJson } from '#json';
import { Failure, messageOf, UsageError } from '../failure.ts';
import type { Callward } from '../stack/locate.ts';

export type Control = Pick<Callward, 'controlUrl' | 'token'>;

/** One request to the operator API. */
export function askControl<Reply>(
  { controlUrl, token }: Control,
  path: string,
  method = 'GET',
  body?: unknown,
): Promise<Reply> {
  const init = { token, method, body: body === undefined ? undefined : stringifyJson(body) };
  return forTerminal(controlUrl, requestJson<Reply>(controlUrl, `/api/workspace${path}`, init));
}

/** What goes wrong with a request to `url` is thrown in the words and with the exit code for a terminal. */
export async function forTerminal<Reply>(url: string, request: Promise<Reply>): Promise<Reply> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof CallwardError) throw new (error.code === 400 ? UsageError : Failure)(error.message);
    throw new Failure(`cannot reach ${url}: ${messageOf((error as Error).cause ?? error)}`);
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
