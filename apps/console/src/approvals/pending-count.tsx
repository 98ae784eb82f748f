import { Badge } from '@mantine/core';
import { useGet } from '../api/hooks.ts';

export function PendingCount() {
  const { data } = useGet('/api/workspace/firewall/approvals', { query: { state: 'pending', limit: 9 } });
  if (!data?.items.length) return null;
  return (
    <Badge color="red" size="sm">
      {data.items.length}
      {data.next_cursor && '+'}
    </Badge>
  );
}
