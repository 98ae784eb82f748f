import { Anchor, Text } from '@mantine/core';
import { useState } from 'react';
import { SessionLink } from '../sessions/session-link.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Rows } from '../ui/rows.tsx';
import { spelledOut } from '../ui/spelled-out.ts';
import { Tag } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';
import type { AuditEvent } from './audit-event.ts';
import { EventDetail } from './event-detail.tsx';
import { CallLink, EventsLink, RuleLink } from './links.tsx';
import { Outcome } from './outcome.tsx';

interface Props {
  events: AuditEvent[];
  /** In one session's timeline: each call's place in a matched chain, by its id. */
  chain?: Map<string, string>;
}

export function EventRows({ events, chain }: Props) {
  const [opened, setOpened] = useState<AuditEvent>();
  const placeOf = ({ type, call_id = '' }: AuditEvent) =>
    type === 'ToolCallCompleted' || type === 'SequenceMatched' ? undefined : chain?.get(call_id);
  return (
    <>
      <Rows
        rows={events}
        keyOf={({ id }) => id}
        empty="No events match."
        marked={(event) => Boolean(placeOf(event) ?? (chain && event.type === 'SequenceMatched'))}
        columns={{
          Time: ({ time }) => <Time at={time} />,
          Event: (event) => (
            <Anchor component="button" size="sm" onClick={() => setOpened(event)}>
              {event.type}
            </Anchor>
          ),
          Outcome: (event) => <Outcome event={event} />,
          Subject: ({ tool_name, connector, object, object_id }) =>
            tool_name ? (
              <EventsLink filters={{ tool_name }}>{tool_name}</EventsLink>
            ) : (
              (connector ?? [object, object_id].filter(Boolean).join(' '))
            ),
          Why: whyOf,
          Call: ({ call_id }) => call_id && <CallLink id={call_id} short />,
          Session: !chain && (({ session_id }) => session_id && <SessionLink id={session_id} />),
          Chain:
            Boolean(chain?.size) && ((event) => placeOf(event) && <Tag of="chain">{placeOf(event)}</Tag>),
        }}
      />
      {opened && (
        <Dialog title={opened.type} onClose={() => setOpened(undefined)}>
          {/* A link to other filters stays on this page, so it would leave the dialog open. */}
          <div onClick={({ target }) => target instanceof HTMLAnchorElement && setOpened(undefined)}>
            <EventDetail event={opened} />
          </div>
        </Dialog>
      )}
    </>
  );
}

function whyOf({ rule_id, rule_label, reason, actor }: AuditEvent) {
  const why = rule_label ? undefined : (reason ?? (actor && `by ${actor}`));
  if (rule_id === undefined && !why) return rule_label;
  return (
    <Text size="sm" lineClamp={3} miw={140}>
      {rule_id !== undefined && <RuleLink id={rule_id} label={rule_label} />} {why && spelledOut(why)}
    </Text>
  );
}
