import { Group } from '@mantine/core';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import type { Item } from '../api/types.ts';
import { HaltSwitch } from '../halts/halt-switch.tsx';
import { Confirm } from '../ui/confirm.tsx';

export function SessionActions({ id, status }: Item<'/api/workspace/sessions'>) {
  const can = useCan();
  if (status !== 'active') return null;
  return (
    <Group gap="xs" wrap="nowrap" w="max-content">
      <HaltSwitch session_id={id} />
      {can('admin') && (
        <Confirm
          verb="Revoke"
          what={`session ${id}`}
          effect="Its agent can make no more calls, for good."
          action={() => api('delete', '/api/workspace/sessions/{id}', { path: { id } })}
        />
      )}
    </Group>
  );
}
