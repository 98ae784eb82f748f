import { Text } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Failure } from './failure.tsx';

/** What was last read stays on show under an error. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.isPending)
    return (
      <Text c="dimmed" role="status">
        Loading…
      </Text>
    );
  return (
    <>
      <Failure error={query.error} />
      {query.data !== undefined && children(query.data)}
    </>
  );
}
