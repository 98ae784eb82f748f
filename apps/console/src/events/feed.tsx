import { Checkbox } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import { choices } from '../api/choices.ts';
import { usePaged } from '../api/hooks.ts';
import { SelectField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { type AuditEvent, EventRows } from './event-rows.tsx';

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

/** Reads the newest page each second, not the stream, so that its cost is the same at any rate of calls. */
export function Feed() {
  const [filters, setFilters] = useState({});
  const [live, setLive] = useState(true);
  const [settled] = useDebouncedValue(filters, 250);
  const list = usePaged('/api/workspace/firewall/events', { ...settled, limit: 50 }, live && 1000);
  return (
    <Page title="Events" actions={<Checkbox label="Live" checked={live} onChange={() => setLive(!live)} />}>
      <Form value={filters} onChange={setFilters} error={list.page.error}>
        <div className="columns">
          <SelectField path="type" label="Type" none="Any" options={TYPES} />
          <SelectField
            path="verdict"
            label="Verdict"
            none="Any"
            options={['allow', 'audit', 'sanitize', 'pending_approval', 'deny']}
          />
          <TextField path="tool_name" label="Tool" />
          <TextField path="session_id" label="Session" />
          <TextField path="sub" label="Acting for" />
        </div>
      </Form>
      <Paged list={list}>{(events) => <EventRows events={events} />}</Paged>
    </Page>
  );
}
