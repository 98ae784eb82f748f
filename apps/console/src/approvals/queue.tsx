import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { POLL_MS } from '../api/hooks.ts';
import { Empty } from '../ui/rows.tsx';
import { type Approval, ApprovalCard } from './approval-card.tsx';

/** A call stays in its place once it is decided or expires, so a click never lands on a call that took its place. */
export function Queue({ pending }: { pending: Approval[] }) {
  const [shown, setShown] = useState(pending);
  const arrived = pending.filter(({ id }) => !shown.some((call) => call.id === id));
  if (arrived.length > 0) setShown([...shown, ...arrived]);
  return (
    <>
      <Button
        variant="default"
        mr="auto"
        disabled={shown.length === pending.length}
        onClick={() => setShown(pending)}
      >
        Clear decided calls
      </Button>
      {shown.map((call) => (
        <QueuedCall key={call.id} call={call} isListed={pending.some(({ id }) => id === call.id)} />
      ))}
      {pending.length === 0 && <Empty>No approval is pending.</Empty>}
    </>
  );
}

function QueuedCall({ call, isListed }: { call: Approval; isListed: boolean }) {
  const { data: outcome } = useQuery({
    queryKey: ['approval', call.id],
    queryFn: () => api('get', '/api/workspace/firewall/approvals/{id}', { path: { id: call.id } }),
    enabled: ({ state }) => !isListed && !isFinal(state.data),
    refetchInterval: POLL_MS,
  });
  // The outcome has no arguments, so those that were read while it was pending stay on show.
  return <ApprovalCard {...call} {...outcome} />;
}

const isFinal = (call?: Approval) => call?.used || call?.state === 'rejected' || call?.state === 'expired';
