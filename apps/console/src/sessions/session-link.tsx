import { Anchor } from '@mantine/core';
import { Link } from 'wouter';

export function SessionLink({ id }: { id: string }) {
  return (
    <Anchor
      component={Link}
      href={`/sessions/${encodeURIComponent(id)}`}
      size="sm"
      title={id}
      display="block"
      maw={170}
      truncate
    >
      {id}
    </Anchor>
  );
}
