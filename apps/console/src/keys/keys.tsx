import { Button, Code, CopyButton } from '@mantine/core';
import { useState } from 'react';
import { ROLES } from '../access/me.ts';
import { api } from '../api/client.ts';
import { usePaged } from '../api/hooks.ts';
import type { Body } from '../api/types.ts';
import { ChoicesField, LinesField, SelectField, TextField } from '../form/fields.tsx';
import { FormDialog } from '../form/form-dialog.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Rows } from '../ui/rows.tsx';
import { Time } from '../ui/time.tsx';

const KEYS = '/api/workspace/keys';

export function Keys() {
  const list = usePaged(KEYS);
  const [creating, setCreating] = useState(false);
  const [made, setMade] = useState<{ name: string; token: string }>();
  return (
    <Page title="Keys" actions={<Button onClick={() => setCreating(true)}>New key</Button>}>
      {made && (
        <Notice tone="good">
          Copy the key “{made.name}” now. It is shown only once: <Code>{made.token}</Code>{' '}
          {isSecureContext && (
            <CopyButton value={made.token}>
              {({ copied, copy }) => (
                <Button size="compact-sm" variant="default" onClick={copy}>
                  {copied ? 'Copied' : 'Copy'}
                </Button>
              )}
            </CopyButton>
          )}
        </Notice>
      )}
      <Paged list={list}>
        {(keys) => (
          <Rows
            rows={keys}
            keyOf={({ id }) => id}
            empty="No keys."
            columns={{
              Name: ({ name }) => name,
              Role: ({ role }) => role,
              'Scopes and contexts': ({ scopes, contexts }) => [...scopes, ...contexts].join(', '),
              Created: ({ created_at }) => <Time at={created_at} />,
              Actions: ({ id, name }) => (
                <Confirm
                  verb="Delete"
                  what={`key ${name}`}
                  effect="It stops working at once."
                  action={() => api('delete', `${KEYS}/{id}`, { path: { id } })}
                />
              ),
            }}
          />
        )}
      </Paged>
      {creating && (
        <FormDialog<Body<'post', typeof KEYS>>
          title="New key"
          verb="Create"
          size="md"
          initial={{ name: '', role: 'member' }}
          submit={(body) => api('post', KEYS, { body }).then(setMade)}
          onClose={() => setCreating(false)}
        >
          {({ role, contexts, scopes }) => (
            <>
              <TextField path="name" label="Name" />
              <SelectField path="role" label="Role" options={ROLES} />
              {(role === 'launcher' || contexts) && (
                <LinesField path="contexts" label="Contexts that it may open sessions in" names />
              )}
              {(role !== 'launcher' || scopes) && (
                <ChoicesField path="scopes" label="Scopes" options={['seal.session.create']} />
              )}
            </>
          )}
        </FormDialog>
      )}
    </Page>
  );
}
