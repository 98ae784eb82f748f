import { useParams } from 'wouter';
import { useGet, usePaged } from '../api/hooks.ts';
import type { Item } from '../api/types.ts';
import { EVENTS } from '../events/audit-event.ts';
import { EventRows } from '../events/event-rows.tsx';
import { Facts } from '../events/facts.tsx';
import { EventsLink, PageLink } from '../events/links.tsx';
import { addressOf, useFilters } from '../shell/address.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Tag } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';
import { ConversationLabels } from './conversation-labels.tsx';
import { MatchedChain, placesIn } from './matched-chain.tsx';
import { SessionActions } from './session-actions.tsx';

const MATCHES_LISTED = 3;

export function Timeline() {
  const { id: session_id } = useParams<{ id: string }>();
  const session = useGet('/api/workspace/sessions/{id}', { path: { id: session_id } });
  const list = usePaged(EVENTS, { session_id, limit: 50 });
  const ofMatches = { session_id, type: 'SequenceMatched' } as const;
  const matches = useGet(EVENTS, { query: ofMatches }).data?.items ?? [];
  const { filters } = useFilters({ chain: 'chosen' });
  const chosen = matches.find(({ id }) => id === filters.chain);
  const path = `/sessions/${session_id}`;
  return (
    <Page title={`Session ${session_id}`} actions={session.data && <SessionActions {...session.data} />}>
      <Loaded query={session}>{(found) => <SessionFacts {...found} />}</Loaded>
      {session.data && <ConversationLabels id={session_id} />}
      {(chosen ? [chosen] : matches.slice(0, MATCHES_LISTED)).map(({ id, time, rule_label, rule_id }) => (
        <Notice key={id} tone="wait">
          <Time at={time} />: its calls met the sequence “{rule_label ?? rule_id}”.{' '}
          <PageLink href={addressOf(path, { chain: chosen ? undefined : id })} underline="always">
            {chosen ? 'Show all events' : 'Show the chain'}
          </PageLink>
        </Notice>
      ))}
      {matches.length > MATCHES_LISTED && <EventsLink filters={ofMatches}>All matched sequences</EventsLink>}
      {chosen ? (
        <MatchedChain match={chosen} />
      ) : (
        <Paged list={list}>{(events) => <EventRows events={events} chain={placesIn(matches)} />}</Paged>
      )}
    </Page>
  );
}

function SessionFacts(session: Item<'/api/workspace/sessions'>) {
  const { status, sub, expires_at, revoked_at } = session;
  return (
    <Facts
      of={{
        State: <Tag of={status} />,
        'Acting for': <EventsLink filters={{ sub }}>{sub}</EventsLink>,
        Context: session.security_context,
        'Limited to': session.allowed_tool_patterns?.join(', '),
        Workload: session.wid,
        Proof: session.auth,
        Opened: <Time at={session.created_at} />,
        [status === 'expired' ? 'Expired' : 'Expires']: !revoked_at && <Time at={expires_at} />,
        Revoked: revoked_at && <Time at={revoked_at} />,
      }}
    />
  );
}
