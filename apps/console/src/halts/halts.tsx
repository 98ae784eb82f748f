import { Text } from '@mantine/core';
import { Loaded } from '../ui/loaded.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Rows } from '../ui/rows.tsx';
import { Time } from '../ui/time.tsx';
import { HaltSwitch } from './halt-switch.tsx';
import { useHalts } from './use-halts.ts';

export function Halts() {
  return (
    <Page title="Halts">
      <Panel title="The whole workspace" actions={<HaltSwitch />}>
        <Text size="sm" c="dimmed">
          A halt refuses every call, on every gateway, until it is lifted. Connectors and sessions have
          switches on their own pages.
        </Text>
      </Panel>
      <Loaded query={useHalts()}>
        {({ items }) => (
          <Rows
            rows={items}
            keyOf={({ id }) => id}
            empty="Nothing is halted."
            columns={{
              Halted: ({ connector, session_id }) => connector ?? session_id ?? 'The workspace',
              Reason: ({ reason }) => reason,
              By: ({ actor }) => actor,
              Since: ({ since }) => <Time at={since} />,
              State: ({ connector, session_id }) => (
                <HaltSwitch connector={connector} session_id={session_id} />
              ),
            }}
          />
        )}
      </Loaded>
    </Page>
  );
}
