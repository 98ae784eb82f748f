import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { type AuditEvent, EVENTS } from '../events/audit-event.ts';
import { EventRows } from '../events/event-rows.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';

const MAX_CALLS = 50;

/** Each call's place in its chain, by its id. */
export function placesIn(matches: AuditEvent[]): Map<string, string> {
  return new Map(
    matches.flatMap(({ call_ids = [] }) => call_ids.map((id, at) => [id, `${at + 1} of ${call_ids.length}`])),
  );
}

/** The calls of one chain in their order, however many other calls came between them. */
export function MatchedChain({ match }: { match: AuditEvent }) {
  const { id, call_ids = [] } = match;
  const calls = useQuery({
    queryKey: ['chain', id],
    queryFn: async () => {
      const read = (call_id: string) => api('get', EVENTS, { query: { call_id } });
      const pages = await Promise.all(call_ids.slice(0, MAX_CALLS).map(read));
      return pages.flatMap(({ items }) => items.toReversed());
    },
  });
  return (
    <>
      {call_ids.length > MAX_CALLS && (
        <Notice tone="note">
          These are the first {MAX_CALLS} of its {call_ids.length} calls.
        </Notice>
      )}
      <Loaded query={calls}>{(events) => <EventRows events={events} chain={placesIn([match])} />}</Loaded>
    </>
  );
}
