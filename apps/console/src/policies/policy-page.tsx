import { Button, Fieldset, Group } from '@mantine/core';
import { useParams } from 'wouter';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { useGet, useWrite } from '../api/hooks.ts';
import { CheckField, SelectField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { Failure } from '../ui/failure.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Tag } from '../ui/tag.tsx';
import { BacktestPanel } from './backtest-panel.tsx';
import { POLICIES, type Policy } from './draft.ts';
import { RulesPanel } from './rules-panel.tsx';
import { TestPanel } from './test-panel.tsx';
import { useDraft } from './use-draft.ts';

export function PolicyPage() {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useGet(`${POLICIES}/{id}`, { path: { id } }, false)}>
      {(saved) => <Editor saved={saved} />}
    </Loaded>
  );
}

function Editor({ saved }: { saved: Policy }) {
  const canTry = useCan()('developer');
  const canEdit = canTry && !saved.source_file;
  const { draft, base, isEdited, setDraft } = useDraft(saved);
  // The draft carries the version that it began from, so the server refuses to save over somebody else's work.
  // The default can move away with no new version, so it is sent only if it was edited.
  const is_default = draft.is_default === base.is_default ? undefined : draft.is_default;
  const approvers = draft.approvers ?? null;
  const save = useWrite(() => api('put', POLICIES, { body: { ...draft, is_default, approvers } }));
  const discard = () => setDraft(undefined);
  const actions = canEdit && (
    <>
      <span role="status">
        <Tag of={isEdited ? 'changed' : 'saved'}>{isEdited ? 'Not saved' : `Version ${saved.version}`}</Tag>
      </span>
      <Button variant="default" disabled={!isEdited} onClick={discard}>
        Discard
      </Button>
      <Button
        disabled={!isEdited}
        loading={save.isPending}
        onClick={() => save.mutate(undefined, { onSuccess: discard })}
      >
        Save
      </Button>
    </>
  );
  return (
    <Page title={`Policy ${saved.name}`} actions={actions}>
      {saved.source_file && (
        <Notice tone="note">This policy is kept in {saved.source_file}. Change it there.</Notice>
      )}
      {draft.shadow_mode && (
        <Notice tone="wait">In shadow mode the policy records what it would do, and stops nothing.</Notice>
      )}
      <Failure error={isEdited ? save.error : null} />
      <Form value={draft} onChange={setDraft} error={save.error}>
        <Fieldset variant="unstyled" disabled={!canEdit}>
          <Group align="end">
            <TextField path="name" label="Name" />
            <SelectField
              path="default_verdict"
              label="If no rule matches"
              options={['allow', 'audit', 'deny']}
            />
            <SelectField path="approvers" label="Approvers" none="the default" options={['requester']} />
            <Group h={36}>
              <CheckField path="is_default" label="Default policy" off={false} />
              <CheckField path="shadow_mode" label="Shadow mode" off={false} />
            </Group>
          </Group>
        </Fieldset>
      </Form>
      <RulesPanel draft={draft} onChange={canEdit ? (rules) => setDraft({ ...draft, rules }) : undefined} />
      {canTry && (
        <div className="columns wide">
          <TestPanel draft={draft} />
          <BacktestPanel draft={draft} />
        </div>
      )}
    </Page>
  );
}
