import { parseJson, stringifyJson } from '#json';
import { credential } from '../access/credential.ts';
import type { components } from './openapi.d.ts';
import type { Input, Method, Path, Reply } from './types.ts';

type Problem = components['schemas']['Problem'];

/** A reply wraps users' data, which may itself be as deep as the server allows. */
const MAX_DEPTH = 1024;

const TIMEOUT_MS = 60_000;

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly faults: Problem['errors'] = [],
  ) {
    super(message);
  }
}

/** One request to the operator API. It reads and prints JSON itself, so that a 64-bit number keeps its digits. */
export async function api<M extends Method, P extends Path<M>>(
  method: M,
  route: P,
  { path, query, body }: Input<M, P> = {},
  token = credential.get(),
  timeoutMs = TIMEOUT_MS,
): Promise<Reply<M, P>> {
  // Relative, so that the console works under any prefix that a proxy gives it.
  let url = `.${route}`;
  for (const [name, value] of given(path)) url = url.replace(`{${name}}`, encodeURIComponent(value));
  const { response, text } = await send(`${url}?${new URLSearchParams(given(query)).toString()}`, {
    method: method.toUpperCase(),
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
    },
    body: body && stringifyJson(body),
    cache: 'no-store',
    signal: AbortSignal.timeout(timeoutMs),
  });
  const isJson = response.headers.get('content-type')?.includes('json');
  const reply: unknown = isJson && text ? parseJson(text, MAX_DEPTH) : undefined;
  if (response.ok) return reply as Reply<M, P>;

  if (response.status === 401 && token && token === credential.get()) credential.forget();
  const { detail = `The server answered ${response.status}.`, errors } = (reply ?? {}) as Partial<Problem>;
  throw new ApiError(response.status, detail, errors);
}

async function send(url: string, request: RequestInit) {
  try {
    const response = await fetch(url, request);
    return { response, text: await response.text() };
  } catch (cause) {
    const outcome =
      request.method === 'GET' ? '' : ' It may still carry out the request: check before you try again.';
    throw new Error(`Callward does not answer.${outcome}`, { cause });
  }
}

function given(values: unknown): [string, string][] {
  return Object.entries(values ?? {}).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
}
