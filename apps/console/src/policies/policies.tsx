import { Anchor, Button, Group, Text } from '@mantine/core';
import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { usePaged } from '../api/hooks.ts';
import { SelectField, TextField } from '../form/fields.tsx';
import { FormDialog } from '../form/form-dialog.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Rows } from '../ui/rows.tsx';
import { Tag } from '../ui/tag.tsx';
import { POLICIES } from './draft.ts';
import { ReplacedDefault, useContextsOf } from './reach.tsx';

export function Policies() {
  const canEdit = useCan()('developer');
  const list = usePaged(POLICIES);
  const contextsOf = useContextsOf();
  return (
    <Page title="Policies" actions={canEdit && <NewPolicy />}>
      <Paged list={list}>
        {(policies) => (
          <Rows
            rows={policies}
            keyOf={({ id }) => id}
            empty="No policies yet, so only contexts apply."
            columns={{
              Name: ({ id, name, is_default, shadow_mode }) => (
                <Group gap="xs">
                  <Anchor component={Link} href={`/policies/${id}`} size="sm">
                    {name}
                  </Anchor>
                  {is_default && <Tag of="default" />}
                  {shadow_mode && <Tag of="shadow" />}
                </Group>
              ),
              'Applies in': (policy) => contextsOf(policy)?.join(', ').replace(/^$/, 'no context'),
              'If no rule matches': ({ default_verdict }) => <Tag of={default_verdict} />,
              Version: ({ version }) => version,
              'Kept in': ({ source_file }) => (source_file ? 'the config file' : 'the database'),
              Actions:
                canEdit &&
                (({ id, name, source_file }) =>
                  !source_file && (
                    <Confirm
                      verb="Delete"
                      what={`policy ${name}`}
                      effect="Its rules stop applying at once."
                      action={() => api('delete', `${POLICIES}/{id}`, { path: { id: String(id) } })}
                    />
                  )),
            }}
          />
        )}
      </Paged>
    </Page>
  );
}

function NewPolicy() {
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState<'name' | 'level'>();
  const open = ({ id }: { id: number }) => navigate(`/policies/${id}`);
  const dialog = { size: 'md', onClose: () => setAsking(undefined) } as const;
  return (
    <>
      <Button variant="default" onClick={() => setAsking('level')}>
        Set autonomy
      </Button>
      <Button onClick={() => setAsking('name')}>New policy</Button>
      {asking === 'name' && (
        <FormDialog
          {...dialog}
          title="New policy"
          verb="Create"
          initial={{ name: '' }}
          submit={(body) => api('post', POLICIES, { body }).then(open)}
        >
          {() => <TextField path="name" label="Name" />}
        </FormDialog>
      )}
      {asking === 'level' && (
        <FormDialog
          {...dialog}
          title="Set autonomy"
          verb="Make it the default"
          initial={{ level: 'balanced' as const }}
          submit={(body) => api('post', '/api/workspace/firewall/autonomy', { body }).then(open)}
        >
          {() => (
            <>
              <Text size="sm">
                Writes a default policy from presets. Tight has them all, and denies what no rule allows.
                Balanced lets ordinary work run, and permissive is balanced in shadow mode.
              </Text>
              <SelectField path="level" label="Level" options={['tight', 'balanced', 'permissive']} />
              <ReplacedDefault by="autonomy" />
            </>
          )}
        </FormDialog>
      )}
    </>
  );
}
