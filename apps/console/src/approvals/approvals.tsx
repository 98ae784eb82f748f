import { NativeSelect } from '@mantine/core';
import { useState } from 'react';
import { usePaged } from '../api/hooks.ts';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Empty } from '../ui/rows.tsx';
import { type Approval, ApprovalCard } from './approval-card.tsx';

const STATES: Approval['state'][] = ['pending', 'approved', 'rejected', 'expired'];

export function Approvals() {
  const [state, setState] = useState<Approval['state']>('pending');
  const list = usePaged('/api/workspace/firewall/approvals', { state, limit: 20 });
  const chooser = (
    <NativeSelect
      aria-label="State"
      data={STATES}
      value={state}
      onChange={({ target }) => setState(target.value as typeof state)}
    />
  );
  return (
    <Page title="Approvals" actions={chooser}>
      <Paged list={list}>
        {(approvals) => {
          if (approvals.length === 0) return <Empty>{`No approval is ${state}.`}</Empty>;
          // A new call joins at the end, and does not slide under a reviewer's pointer.
          const ordered = state === 'pending' ? approvals.toReversed() : approvals;
          return ordered.map((approval) => <ApprovalCard key={approval.id} {...approval} />);
        }}
      </Paged>
    </Page>
  );
}
