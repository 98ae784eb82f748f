import { Group } from '@mantine/core';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { usePaged } from '../api/hooks.ts';
import { HaltSwitch } from '../halts/halt-switch.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Rows } from '../ui/rows.tsx';
import { Time } from '../ui/time.tsx';
import { SessionLink } from './session-link.tsx';

export function Sessions() {
  const can = useCan();
  const list = usePaged('/api/workspace/sessions', { limit: 50 });
  return (
    <Page title="Sessions">
      <Paged list={list}>
        {(sessions) => (
          <Rows
            rows={sessions}
            keyOf={({ id }) => id}
            empty="No session is live."
            columns={{
              Session: ({ id }) => <SessionLink id={id} />,
              'Acting for': ({ sub }) => sub,
              Context: ({ security_context }) => security_context,
              Proof: ({ auth }) => auth,
              Opened: ({ created_at }) => <Time at={created_at} />,
              Expires: ({ expires_at }) => <Time at={expires_at} />,
              Actions: ({ id }) => (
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
              ),
            }}
          />
        )}
      </Paged>
    </Page>
  );
}
