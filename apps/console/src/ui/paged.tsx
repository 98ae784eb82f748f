import { Button, Group } from '@mantine/core';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Loaded } from './loaded.tsx';

interface Props<Row> {
  list: {
    page: UseQueryResult<{ items: Row[]; next_cursor: string | null }>;
    cursors: string[];
    turn: (cursors: string[]) => void;
  };
  children: (rows: Row[]) => ReactNode;
}

export function Paged<Row>({ list: { page, cursors, turn }, children }: Props<Row>) {
  return (
    <Loaded query={page}>
      {({ items, next_cursor: next }) => (
        <>
          {children(items)}
          {(next || cursors.length > 0) && (
            <Group gap="xs">
              <Button
                variant="default"
                disabled={cursors.length === 0}
                onClick={() => turn(cursors.slice(0, -1))}
              >
                Previous
              </Button>
              <Button variant="default" disabled={!next} onClick={() => next && turn([...cursors, next])}>
                Next
              </Button>
            </Group>
          )}
        </>
      )}
    </Loaded>
  );
}
