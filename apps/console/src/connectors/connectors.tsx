import { Group, Text } from '@mantine/core';
import { useGet } from '../api/hooks.ts';
import { HaltSwitch } from '../halts/halt-switch.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Empty } from '../ui/rows.tsx';
import { Tag } from '../ui/tag.tsx';
import { type Connector, ToolChange } from './tool-change.tsx';

export function Connectors() {
  return (
    <Page title="Connectors">
      <Loaded query={useGet('/api/workspace/connectors')}>
        {({ items, gateways }) =>
          items.length === 0 ? (
            <Empty>
              {gateways > 0
                ? 'No connectors yet. They are defined in the config file.'
                : 'Connectors are listed once a gateway answers.'}
            </Empty>
          ) : (
            items.map((connector) => <ConnectorCard key={connector.name} {...connector} />)
          )
        }
      </Loaded>
    </Page>
  );
}

function ConnectorCard({
  name,
  status,
  transport,
  pin,
  replicas,
  silent_replicas,
  tools,
  changes,
}: Connector) {
  const up = replicas.filter((replica) => replica.status === 'up');
  return (
    <Panel
      title={name}
      actions={
        <>
          <Tag of={status} />
          <HaltSwitch connector={name} />
        </>
      }
    >
      <Text size="sm" c="dimmed">
        {[
          transport,
          `up on ${up.length} of ${replicas.length + silent_replicas} gateways`,
          pin ? 'pinned' : 'not pinned',
        ]
          .filter(Boolean)
          .join(' · ')}
      </Text>
      {replicas.map(
        ({ id, host, reason }) =>
          reason && (
            <Notice key={id} tone="wait">
              {host}: {reason}
            </Notice>
          ),
      )}
      <details>
        <Text component="summary" size="sm">
          Tools: {tools.length}
        </Text>
        <Group gap="xs" mt="xs">
          {tools.map((tool) => (
            <Tag key={tool.name} of={tool.changed ? 'changed' : 'same'}>
              {tool.name}
            </Tag>
          ))}
        </Group>
      </details>
      {Array.from(
        Map.groupBy(changes, ({ tool }) => tool),
        ([tool, own]) => (
          <ToolChange key={tool} connector={name} tool={tool} changes={own} />
        ),
      )}
    </Panel>
  );
}
