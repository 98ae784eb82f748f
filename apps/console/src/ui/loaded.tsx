import { Text } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import { createContext, type ReactNode, use } from 'react';
import { Failure } from './failure.tsx';

/** Why Callward cannot be read, and when it last could. */
export const Outage = createContext<{ error: Error; since: number } | null>(null);

/** What was last read stays on show under an error. An outage has one notice, above the page. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  const outage = use(Outage);
  if (query.isPending && !outage)
    return (
      <Text c="dimmed" role="status">
        Loading…
      </Text>
    );
  return (
    <>
      <Failure error={outage ? null : query.error} />
      {query.data !== undefined && children(query.data)}
    </>
  );
}
