import { NativeSelect } from '@mantine/core';
import { usePaged } from '../api/hooks.ts';
import { useFilters } from '../shell/address.ts';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Empty } from '../ui/rows.tsx';
import { type Approval, ApprovalCard } from './approval-card.tsx';
import { Queue } from './queue.tsx';

const STATES: Approval['state'][] = ['pending', 'approved', 'rejected', 'expired'];

export function Approvals() {
  const { filters, setFilters } = useFilters({ state: 'chosen' });
  const state = STATES.find((known) => known === filters.state) ?? 'pending';
  const order = state === 'pending' ? 'oldest' : 'newest';
  const list = usePaged('/api/workspace/firewall/approvals', { state, order, limit: 20 });
  const chooser = (
    <NativeSelect
      aria-label="State"
      data={STATES}
      value={state}
      onChange={({ target }) => setFilters({ state: target.value })}
    />
  );
  return (
    <Page title="Approvals" actions={chooser}>
      <Paged list={list}>
        {(approvals) => {
          if (state === 'pending') return <Queue key={list.cursors.at(-1)} pending={approvals} />;
          if (approvals.length === 0) return <Empty>{`No approval is ${state}.`}</Empty>;
          return approvals.map((approval) => <ApprovalCard key={approval.id} {...approval} />);
        }}
      </Paged>
    </Page>
  );
}
