import type { ErrorReply } from '#seal';
import { CallwardError } from './error.ts';
import { fromText } from './values.ts';

interface ProblemReply {
  detail?: string;
  errors?: { path: string; message: string }[];
}

type Init = Pick<RequestInit, 'method' | 'body' | 'signal'> & { token?: string };

/** Sends one request to Callward and reads its JSON. Any answer but a success is thrown as a `CallwardError`. */
export async function requestJson<Reply>(baseUrl: string, path: string, init: Init): Promise<Reply> {
  return readReply(await send(baseUrl, path, init));
}

/** For a reply that is read as it comes. */
export function send(baseUrl: string, path: string, { token, ...init }: Init): Promise<Response> {
  return fetch(baseUrl.replace(/\/$/, '') + path, {
    ...init,
    redirect: 'error',
    headers: {
      ...(init.body !== undefined && { 'content-type': 'application/json' }),
      ...(token !== undefined && { authorization: `Bearer ${token}` }),
    },
  });
}

export async function readReply<Reply>(response: Response): Promise<Reply> {
  const text = await response.text();
  const body = response.headers.get('content-type')?.includes('json') ? fromText(text) : undefined;
  if (response.ok) return body as Reply;

  const { error, detail, errors = [] } = (body ?? {}) as Partial<ErrorReply> & ProblemReply;
  if (error?.code) throw new CallwardError(error.message, error.code, error.details);
  const faults = errors
    .map(({ path, message }) => (path ? ` ${path}: ${message}.` : ` ${message}.`))
    .join('');
  throw new CallwardError(`${detail ?? `HTTP status ${response.status}.`}${faults}`, response.status, {
    errors,
  });
}
