import { Button, Fieldset, Group } from '@mantine/core';
import { useEffect, useRef } from 'react';
import { useParams } from 'wouter';
import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { queries, useGet, useWrite } from '../api/hooks.ts';
import { Conflict } from '../form/conflict.tsx';
import { CheckField, SelectField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { useDraft } from '../form/use-draft.ts';
import { Failure } from '../ui/failure.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page } from '../ui/page.tsx';
import { Tag } from '../ui/tag.tsx';
import { BacktestPanel } from './backtest-panel.tsx';
import { type Draft, POLICIES, type Policy, savable } from './draft.ts';
import { Reach } from './reach.tsx';
import { RulesPanel } from './rules-panel.tsx';
import { TestPanel } from './test-panel.tsx';

export function PolicyPage() {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useGet(`${POLICIES}/{id}`, { path: { id } }, false)}>
      {(saved) => <Editor saved={saved} />}
    </Loaded>
  );
}

/** With the version that the draft began from, so the server refuses to save over somebody else's work. */
function store(draft: Draft, { version, is_default }: Draft) {
  const body = {
    ...draft,
    version,
    is_default: draft.is_default === is_default ? undefined : draft.is_default,
    approvers: draft.approvers ?? null,
  };
  return api('put', POLICIES, { body });
}

function Editor({ saved }: { saved: Policy }) {
  const canTry = useCan()('developer');
  const canEdit = canTry && !saved.source_file;
  const { draft, base, isEdited, isBehind, clashes, setDraft, discard, merge } = useDraft<Draft>(
    saved,
    `policy.${saved.id}`,
  );
  const latest = useRef(draft);
  useEffect(() => {
    latest.current = draft;
  });
  const save = useWrite(async () => {
    const stored = await store(draft, base);
    queries.setQueryData([`${POLICIES}/{id}`, { path: { id: String(saved.id) } }], stored);
    // What was edited while the request was under way is still a draft.
    if (latest.current === draft) discard();
    else setDraft(savable(latest.current, stored), stored);
  });
  // The default can move away with no new version, which is no conflict.
  const isOutdated = isBehind && base.version !== saved.version && !save.isPending;
  const actions = canEdit && (
    <>
      <span role="status">
        <Tag of={isEdited ? 'changed' : 'saved'}>{isEdited ? 'Not saved' : `Version ${saved.version}`}</Tag>
      </span>
      <Button variant="default" disabled={!isEdited || save.isPending} onClick={discard}>
        Discard
      </Button>
      <Button disabled={!isEdited} loading={save.isPending} onClick={() => save.mutate()}>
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
      <Reach draft={draft} base={base} />
      <Failure error={isEdited ? save.error : null} />
      <Conflict
        isBehind={isOutdated}
        clashes={clashes}
        onMerge={() => {
          merge((merged) => savable(merged, saved));
          save.reset();
        }}
      />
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
