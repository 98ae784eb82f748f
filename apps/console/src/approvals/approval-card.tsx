import { Box, Button, Group, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { api, ApiError } from '../api/client.ts';
import { useWrite } from '../api/hooks.ts';
import type { Item } from '../api/types.ts';
import { SessionLink } from '../sessions/session-link.tsx';
import { Failure } from '../ui/failure.tsx';
import { onFirstClick } from '../ui/first-click.ts';
import { JsonBlock } from '../ui/json-block.tsx';
import { Notice } from '../ui/notice.tsx';
import { Panel } from '../ui/page.tsx';
import { Tag } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';
import { HoldCause } from './hold-cause.tsx';

export type Approval = Item<'/api/workspace/firewall/approvals'>;

/** It keeps its size when it is decided, so that no other call's buttons move. */
export function ApprovalCard({ id, state, args, answers, destinations, ...call }: Approval) {
  const [reason, setReason] = useState('');
  const [remember, setRemember] = useState(false);
  const decide = useWrite((decision: 'approve' | 'reject') =>
    api('post', '/api/workspace/firewall/approvals/{id}/decision', {
      path: { id },
      body: { decision, reason: reason.trim() || undefined, remember: remember && decision === 'approve' },
    }),
  );
  const canDecide = state === 'pending' && !decide.isPending && !decide.isSuccess;
  const isTooLate = state !== 'pending' && decide.error instanceof ApiError && decide.error.status === 409;
  return (
    <Panel
      title={call.tool_name}
      actions={
        <>
          <SessionLink id={call.session_id} />
          <Box w={76} ta="right">
            <Tag of={state} />
          </Box>
        </>
      }
    >
      <Text size="sm" c="dimmed">
        Held by “{call.rule_label ?? `rule ${call.rule_id}`}” at <Time at={call.created_at} />, for {call.sub}{' '}
        in {call.context}.
      </Text>
      <HoldCause {...call} remember={remember} onRemember={canDecide ? setRemember : undefined} />
      {args && <JsonBlock value={args} />}
      {answers && <JsonBlock value={{ answers }} />}
      {destinations?.length ? <JsonBlock value={{ destinations }} /> : null}
      {call.truncated && (
        <Notice tone="wait">This call holds more than is shown. Approving it approves the rest too.</Notice>
      )}
      <Failure error={isTooLate ? null : decide.error} />
      <TextInput
        aria-label="Reason"
        placeholder="Reason (optional). The agent gets it with a rejection"
        maxLength={256}
        disabled={!canDecide}
        value={state === 'pending' ? reason : (call.reason ?? '')}
        onChange={({ target }) => setReason(target.value)}
      />
      <div className="decision">
        <Group gap="xs" wrap="nowrap">
          <Button disabled={!canDecide} onClick={onFirstClick(() => decide.mutate('approve'))}>
            Approve
          </Button>
          <Button
            disabled={!canDecide}
            variant="default"
            onClick={onFirstClick(() => decide.mutate('reject'))}
          >
            Reject
          </Button>
        </Group>
        <Text size="sm" role="status" c={isTooLate ? 'var(--mantine-color-error)' : undefined}>
          {isTooLate && 'Your decision came too late. '}
          {state === 'pending' ? (
            <>
              Expires <Time at={call.expires_at} />
            </>
          ) : (
            outcomeOf({ state, ...call })
          )}
        </Text>
      </div>
    </Panel>
  );
}

function outcomeOf({ state, decided_by, used }: Pick<Approval, 'state' | 'decided_by' | 'used'>): string {
  if (state === 'rejected') return `Rejected by ${decided_by}.`;
  if (state === 'approved') return `Approved by ${decided_by}.${used ? ' The call has gone through.' : ''}`;
  return decided_by ? `Approved by ${decided_by}, but it expired unused.` : 'Expired with no decision.';
}
