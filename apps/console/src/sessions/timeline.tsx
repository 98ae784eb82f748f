import { useParams } from 'wouter';
import { useGet, usePaged } from '../api/hooks.ts';
import { EventRows } from '../events/event-rows.tsx';
import { HaltSwitch } from '../halts/halt-switch.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Time } from '../ui/time.tsx';
import { ConversationLabels } from './conversation-labels.tsx';

const EVENTS = '/api/workspace/firewall/events';

export function Timeline() {
  const { id: session_id } = useParams<{ id: string }>();
  const list = usePaged(EVENTS, { session_id });
  const matches = useGet(EVENTS, { query: { session_id, type: 'SequenceMatched' } }).data?.items ?? [];
  const chain = new Map(
    matches.flatMap(({ call_ids = [] }) =>
      call_ids.map((id, at) => [id, `${at + 1} of ${call_ids.length}`] as const),
    ),
  );
  return (
    <Page title={`Session ${session_id}`} actions={<HaltSwitch session_id={session_id} />}>
      <ConversationLabels id={session_id} />
      {matches.slice(0, 3).map(({ id, time, rule_label, rule_id }) => (
        <Notice key={id} tone="wait">
          <Time at={time} />: its calls met the sequence “{rule_label ?? rule_id}”. They are marked below.
        </Notice>
      ))}
      <Paged list={list}>{(events) => <EventRows events={events} chain={chain} />}</Paged>
    </Page>
  );
}
