import { Checkbox } from '@mantine/core';
import { useState } from 'react';
import { choices } from '../api/choices.ts';
import { usePaged } from '../api/hooks.ts';
import { SelectField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { useFilters } from '../shell/address.ts';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { type AuditEvent, EVENTS } from './audit-event.ts';
import { EventRows } from './event-rows.tsx';
import { PageLink } from './links.tsx';
import { TimeFilter } from './time-filter.tsx';

const TYPES = choices<AuditEvent['type']>({
  ToolCallAuthorized: 0,
  PolicyViolationBlocked: 0,
  ToolCallUnavailable: 0,
  ApprovalRequested: 0,
  ApprovalDecided: 0,
  ToolCallReleased: 0,
  ToolCallCompleted: 0,
  EnvelopeRejected: 0,
  SessionCreated: 0,
  SessionRevoked: 0,
  TokenIssued: 0,
  AttestationFailed: 0,
  ConfigChanged: 0,
  HaltChanged: 0,
  ToolDefinitionChanged: 0,
  SequenceMatched: 0,
  FollowUpExecuted: 0,
  PayloadRead: 0,
  TaskAdded: 0,
  ConversationResumed: 0,
  LabelsCleared: 0,
});

const FILTERS = {
  type: 'chosen',
  verdict: 'chosen',
  tool_name: 'typed',
  session_id: 'typed',
  sub: 'typed',
  rule_id: 'typed',
  flag: 'typed',
  since: 'chosen',
  until: 'chosen',
} as const;

/** Reads the newest page each second, not the stream, so that its cost is the same at any rate of calls. */
export function Feed() {
  const { filters, settled, setFilters } = useFilters(FILTERS);
  const [live, setLive] = useState(true);
  const type = settled.type as AuditEvent['type'] | undefined;
  const list = usePaged(EVENTS, { ...settled, type, limit: 50 }, live && 1000);
  const actions = (
    <>
      {Object.keys(filters).length > 0 && <PageLink href="/events">Clear filters</PageLink>}
      <Checkbox label="Live" checked={live} onChange={() => setLive(!live)} />
    </>
  );
  return (
    <Page title="Events" actions={actions}>
      <Form value={filters} onChange={setFilters} error={list.page.error}>
        <div className="columns filters">
          <SelectField path="type" label="Type" none="Any" options={TYPES} />
          <SelectField
            path="verdict"
            label="Verdict"
            none="Any"
            options={['allow', 'audit', 'flag', 'sanitize', 'pending_approval', 'deny']}
          />
          <TextField path="tool_name" label="Tool" placeholder="crm.*" />
          <TextField path="session_id" label="Session" />
          <TextField path="sub" label="Acting for" />
          <TextField path="rule_id" label="Rule id" />
          <TextField path="flag" label="Flagged by" placeholder="A rule's label or id" />
          <TimeFilter />
        </div>
      </Form>
      <Paged list={list}>{(events) => <EventRows events={events} />}</Paged>
    </Page>
  );
}
