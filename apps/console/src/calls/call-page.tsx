import { Stack, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useParams } from 'wouter';
import { api } from '../api/client.ts';
import { EventRows } from '../events/event-rows.tsx';
import { Facts } from '../events/facts.tsx';
import { CallLink, EventsLink, PageLink, RuleLink } from '../events/links.tsx';
import { Outcome } from '../events/outcome.tsx';
import { SessionLink } from '../sessions/session-link.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { spelledOut } from '../ui/spelled-out.ts';
import { Tag } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';
import { EXPLAIN, type Explanation } from './explanation.ts';
import { FixPanel } from './fix-panel.tsx';
import { YamlBlock } from './yaml-block.tsx';

const OUTCOMES = {
  refused: { tone: 'bad', word: 'Refused' },
  held: { tone: 'wait', word: 'Held' },
  allowed: { tone: 'good', word: 'Allowed' },
} as const;

export function CallPage() {
  const { id: call } = useParams<{ id: string }>();
  const explained = useQuery({
    queryKey: [EXPLAIN, call],
    queryFn: () => api('post', EXPLAIN, { body: { call } }),
  });
  return (
    <Page title={`Call ${call}`}>
      <Loaded query={explained}>
        {(explanation) => (
          <>
            <Cause {...explanation} />
            {explanation.decided_by && (
              <DecidedBy {...explanation.decided_by} label={explanation.event.rule_label} />
            )}
            <FixPanel explanation={explanation} />
            <Panel title="Events">
              <EventRows events={explanation.events} />
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Cause({ outcome, code, name, cause, advice, event, labels }: Explanation) {
  const { tone, word } = OUTCOMES[outcome];
  const { tool_name, session_id, sub } = event;
  return (
    <>
      <Notice tone={tone}>
        <b>{code === undefined ? word : `${word} with ${name ? `${name} (${code})` : code}`}.</b>{' '}
        {spelledOut(cause)}
      </Notice>
      {advice && <Text size="sm">{spelledOut(advice)}</Text>}
      <Facts
        of={{
          Tool: tool_name && <EventsLink filters={{ tool_name }}>{tool_name}</EventsLink>,
          Outcome: <Outcome event={event} />,
          Time: <Time at={event.time} />,
          Session: session_id && <SessionLink id={session_id} />,
          'Acting for': sub && <EventsLink filters={{ sub }}>{sub}</EventsLink>,
          Labels: labels.length > 0 && (
            <Stack gap={4}>
              {labels.map(({ label, tool_name: source, call_id }) => (
                <div key={label}>
                  <Tag of={label} /> {source && `from ${spelledOut(source)} `}
                  {call_id && <CallLink id={call_id} short />}
                </div>
              ))}
            </Stack>
          ),
        }}
      />
    </>
  );
}

function DecidedBy(decider: NonNullable<Explanation['decided_by']> & { label?: string }) {
  const { rule_id, label, policy_id, policy, file, line } = decider;
  return (
    <Panel title="Decided by">
      <Facts
        of={{
          Rule: rule_id !== undefined && <RuleLink id={rule_id} label={label} />,
          Setting: decider.kind === 'default_verdict' ? decider.kind : decider.field,
          Policy: policy_id !== undefined && (
            <PageLink href={`/policies/${policy_id}`}>{policy ?? `Policy ${policy_id}`}</PageLink>
          ),
          Context: decider.context,
          'Defined in': file ? [file, line].filter(Boolean).join(':') : 'the database',
        }}
      />
      <YamlBlock>{decider.yaml}</YamlBlock>
    </Panel>
  );
}
