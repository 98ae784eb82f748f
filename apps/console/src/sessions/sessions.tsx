import { usePaged } from '../api/hooks.ts';
import { EventsLink } from '../events/links.tsx';
import { SelectField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { useFilters } from '../shell/address.ts';
import { Page } from '../ui/page.tsx';
import { Paged } from '../ui/paged.tsx';
import { Rows } from '../ui/rows.tsx';
import { Tag } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';
import { SessionActions } from './session-actions.tsx';
import { SessionLink } from './session-link.tsx';

const STATES = ['active', 'expired', 'revoked'] as const;

export function Sessions() {
  const { filters, settled, setFilters } = useFilters({ search: 'typed', status: 'chosen' });
  const status = STATES.find((known) => known === settled.status) ?? 'any';
  const list = usePaged('/api/workspace/sessions', { search: settled.search, status, limit: 50 });
  return (
    <Page title="Sessions">
      <Form value={filters} onChange={setFilters} error={list.page.error}>
        <div className="columns">
          <TextField path="search" label="Search" placeholder="Id, subject or context" />
          <SelectField path="status" label="State" none="Any" options={STATES} />
        </div>
      </Form>
      <Paged list={list}>
        {(sessions) => (
          <Rows
            rows={sessions}
            keyOf={({ id }) => id}
            empty="No sessions match."
            columns={{
              Session: ({ id }) => <SessionLink id={id} />,
              State: (session) => <Tag of={session.status} />,
              'Acting for': ({ sub }) => <EventsLink filters={{ sub }}>{sub}</EventsLink>,
              Context: ({ security_context }) => security_context,
              Opened: ({ created_at }) => <Time at={created_at} />,
              Ends: ({ revoked_at, expires_at }) => <Time at={revoked_at ?? expires_at} />,
              Actions: (session) => <SessionActions {...session} />,
            }}
          />
        )}
      </Paged>
    </Page>
  );
}
