import { Stack } from '@mantine/core';
import { SessionLink } from '../sessions/session-link.tsx';
import { JsonBlock } from '../ui/json-block.tsx';
import { Time } from '../ui/time.tsx';
import type { AuditEvent } from './audit-event.ts';
import { Facts } from './facts.tsx';
import { CallLink, EventsLink, RuleLink } from './links.tsx';
import { Outcome } from './outcome.tsx';

/** Fields that identify or prove an event, and say nothing of what happened. They are in its JSON. */
const TECHNICAL = /^(id|type|workspace|exec_id|jti|signature|timestamp|\w+_(digest|key|token))$/;

const NAMES: Record<string, string> = {
  scp: 'Context',
  wid: 'Workload',
  door: 'Endpoint',
  actor: 'Operator',
  duration_ms: 'Duration in ms',
  cost_cents: 'Cost in cents',
};

const nameOf = (field: string) =>
  NAMES[field] ?? field.charAt(0).toUpperCase() + field.slice(1).replaceAll('_', ' ');

function inWords(value: unknown): string {
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.map(inWords).join(', ');
  if (typeof value !== 'object' || !value) return String(value);
  return inWords(Object.entries(value).map(([name, each]) => `${name}: ${inWords(each)}`));
}

export function EventDetail({ event }: { event: AuditEvent }) {
  const { time, verdict, status, tool_name, reason, rule_id, rule_label, flagged_by, flag_labels, ...rest } =
    event;
  const { session_id, sub, call_id, source_call_id, call_ids, ...others } = rest;
  const plain = Object.entries(others).filter(([field]) => !TECHNICAL.test(field));
  return (
    <>
      <Facts
        of={{
          Time: <Time at={time} />,
          Outcome: (status ?? verdict ?? event.shadow) && <Outcome event={event} />,
          Tool: tool_name && <EventsLink filters={{ tool_name }}>{tool_name}</EventsLink>,
          Reason: reason,
          Rule: rule_id === undefined ? rule_label : <RuleLink id={rule_id} label={rule_label} />,
          'Flagged by': flagged_by && (
            <Stack gap={0}>
              {flagged_by.map((id, at) => (
                <RuleLink key={id} id={id} label={flag_labels?.[at]} />
              ))}
            </Stack>
          ),
          Call: call_id && <CallLink id={call_id} />,
          'Label came from': source_call_id && <CallLink id={source_call_id} />,
          'Calls in the chain': call_ids && (
            <Stack gap={0}>
              {call_ids.map((id) => (
                <CallLink key={id} id={id} />
              ))}
            </Stack>
          ),
          Session: session_id && <SessionLink id={session_id} />,
          'Acting for': sub && <EventsLink filters={{ sub }}>{sub}</EventsLink>,
          ...Object.fromEntries(plain.map(([field, value]) => [nameOf(field), inWords(value)])),
        }}
      />
      <details>
        <summary>As JSON</summary>
        <JsonBlock value={event} />
      </details>
    </>
  );
}
