import { Anchor, Button } from '@mantine/core';
import { useState } from 'react';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { usePaged } from '../api/hooks.ts';
import type { Body } from '../api/types.ts';
import { FormDialog } from '../form/form-dialog.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Rows } from '../ui/rows.tsx';
import { ContextFields } from './context-fields.tsx';

const CONTEXTS = '/api/workspace/security-contexts';
type Context = Omit<Body<'put', typeof CONTEXTS>, 'replaces'>;

const save = (context: Context, replaces: Context) =>
  context.id
    ? api('put', CONTEXTS, { body: { ...context, replaces } })
    : api('post', CONTEXTS, { body: context });

export function Contexts() {
  const isAdmin = useCan()('admin');
  const list = usePaged(CONTEXTS);
  const [opened, setOpened] = useState<Context>();
  const latest = list.page.data?.items.find(({ id }) => id === opened?.id);
  return (
    <Page
      title="Contexts"
      actions={isAdmin && <Button onClick={() => setOpened({ name: '' })}>New context</Button>}
    >
      <Paged list={list}>
        {(contexts) => (
          <Rows
            rows={contexts}
            keyOf={({ id }) => id}
            empty="No contexts yet. A context says what a session may ever do."
            columns={{
              Name: (context) => (
                <Anchor component="button" size="sm" onClick={() => setOpened(context)}>
                  {context.name}
                </Anchor>
              ),
              'May call': ({ capabilities }) =>
                capabilities.map(({ tool_pattern }) => tool_pattern).join(', '),
              Never: ({ deny_list }) => deny_list.join(', '),
              Policy: ({ policy }) => policy ?? 'the default',
              'Kept in': ({ source_file }) => (source_file ? 'the config file' : 'the database'),
              Actions:
                isAdmin &&
                (({ name, source_file }) =>
                  !source_file && (
                    <Confirm
                      verb="Delete"
                      what={`context ${name}`}
                      effect="Its sessions can then call nothing."
                      action={() => api('delete', `${CONTEXTS}/{name}`, { path: { name } })}
                    />
                  )),
            }}
          />
        )}
      </Paged>
      {opened && (
        <FormDialog
          title={opened.id ? `Context ${opened.id}` : 'New context'}
          verb="Save"
          initial={latest ?? opened}
          keepAs={`context.${opened.id ?? ''}`}
          submit={isAdmin && !opened.source_file ? save : undefined}
          onClose={() => setOpened(undefined)}
        >
          {() => <ContextFields />}
        </FormDialog>
      )}
    </Page>
  );
}
