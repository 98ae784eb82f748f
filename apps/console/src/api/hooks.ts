import { QueryClient, queryOptions, useMutation, useQuery } from '@tanstack/react-query';
import { useCursors } from '../shell/address.ts';
import { api, ApiError } from './client.ts';
import type { Input, Path } from './types.ts';

// The server may be on this machine, so being offline is no reason not to ask.
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, refetchOnReconnect: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

export const POLL_MS = 3000;

/** Who is signed in. It is also how the console knows that Callward answers. */
export const heartbeat = queryOptions({
  queryKey: ['heartbeat'],
  queryFn: () => api('get', '/api/workspace/me', {}, undefined, 5000),
  refetchInterval: POLL_MS,
});

/** Reads a route, and keeps reading it while the tab is in view. */
export function useGet<P extends Path<'get'>>(
  route: P,
  input?: Input<'get', P>,
  refetchInterval: number | false = POLL_MS,
) {
  return useQuery({ queryKey: [route, input], queryFn: () => api('get', route, input), refetchInterval });
}

/** One page of a list. Which one is in the address. */
export function usePaged<P extends Path<'get'>>(
  route: P,
  filters?: Input<'get', P>['query'],
  pollMs?: number | false,
) {
  const [cursors, turn] = useCursors();
  const query = { ...(filters as object), cursor: cursors.at(-1) } as Input<'get', P>['query'];
  const page = useGet(route, { query }, pollMs);
  return { page, cursors, turn };
}

/** A request that changes something. What is on show is read again after it, whatever its outcome. */
export function useWrite<Result, Argument = void>(
  write: (argument: Argument) => Promise<Result>,
  onSuccess?: (result: Result) => void,
) {
  return useMutation({
    async mutationFn(argument: Argument) {
      // A frozen server would carry out the request whenever it wakes, long after the user gave up.
      await queries.fetchQuery(heartbeat).catch((cause: Error) => {
        throw new Error(`${cause.message} Nothing was changed.`, { cause });
      });
      return write(argument);
    },
    onSuccess,
    onSettled(_, error) {
      const reading = queries.invalidateQueries();
      // If the server does not answer, the error must not wait for it.
      return !error || error instanceof ApiError ? reading : undefined;
    },
  });
}
