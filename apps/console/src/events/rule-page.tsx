import { useParams } from 'wouter';
import { useGet, usePaged } from '../api/hooks.ts';
import { conditionsOf } from '../policies/rule-rows.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Tag } from '../ui/tag.tsx';
import { EVENTS } from './audit-event.ts';
import { EventRows } from './event-rows.tsx';
import { Facts } from './facts.tsx';
import { EventsLink, PageLink } from './links.tsx';

/** A rule as it is now, and the calls that it decided. Those outlast the rule. */
export function RulePage() {
  const { id } = useParams<{ id: string }>();
  const rule = useGet('/api/workspace/firewall/rules/{id}', { path: { id } });
  const list = usePaged(EVENTS, { rule_id: id, since: '1w', limit: 50 }, false);
  return (
    <Page title={`Rule ${id}`}>
      <Loaded query={rule}>
        {(found) => (
          <Facts
            of={{
              Label: found.label,
              Verdict: <Tag of={found.verdict} />,
              When: conditionsOf(found),
              Stage: found.stage || 'any',
              Policy: <PageLink href={`/policies/${found.policy_id}`}>{found.policy_name}</PageLink>,
              Flagged: found.verdict === 'flag' && (
                <EventsLink filters={{ flag: id }}>The calls that it flagged</EventsLink>
              ),
            }}
          />
        )}
      </Loaded>
      <Panel title="What it decided in the last week">
        <Paged list={list}>{(events) => <EventRows events={events} />}</Paged>
      </Panel>
    </Page>
  );
}
