import { Button, Text } from '@mantine/core';
import { Fragment } from 'react';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { useWrite } from '../api/hooks.ts';
import type { Item } from '../api/types.ts';
import { Failure } from '../ui/failure.tsx';
import { onFirstClick } from '../ui/first-click.ts';
import { Notice } from '../ui/notice.tsx';
import { Rows } from '../ui/rows.tsx';
import { spelledOut } from '../ui/spelled-out.ts';
import { Time } from '../ui/time.tsx';
import { MarkedJson } from './marked-json.tsx';

export type Connector = Item<'/api/workspace/connectors'>;

/** All the changes of one tool, which are accepted together. */
export function ToolChange({
  connector,
  tool,
  changes,
}: {
  connector: string;
  tool: string;
  changes: Connector['changes'];
}) {
  const can = useCan();
  // By digest, so that only the definitions on show are accepted.
  const accept = useWrite((digests: string[]) =>
    api('post', '/api/workspace/connectors/{name}/accept', { path: { name: connector }, body: { digests } }),
  );
  return (
    <>
      <Notice tone="wait">
        <b>{spelledOut(tool)}</b> has changed. Its calls are refused until an admin accepts it.
        {changes.every(({ withdrawn }) => withdrawn) &&
          ' The server is back at its pinned definition, which accepting keeps.'}
      </Notice>
      {changes.map(({ digest, seen_at, withdrawn, diff }) => (
        <Fragment key={digest}>
          <Text size="sm">
            Seen at <Time at={seen_at} />
            {withdrawn && ', and no longer offered. It will not be pinned'}.
          </Text>
          <Rows
            rows={diff}
            empty="No field differs."
            columns={{
              Field: ({ path }) => path,
              Pinned: ({ before, after }) => <MarkedJson value={before} other={after} mark="del" />,
              [withdrawn ? 'Withdrawn' : 'Now']: ({ before, after }) => (
                <MarkedJson value={after} other={before} mark="ins" />
              ),
            }}
          />
        </Fragment>
      ))}
      <Failure error={accept.error} />
      {can('admin') && (
        <Button
          mr="auto"
          loading={accept.isPending}
          onClick={onFirstClick(() => accept.mutate(changes.map(({ digest }) => digest)))}
        >
          Accept {spelledOut(tool)}
        </Button>
      )}
    </>
  );
}
