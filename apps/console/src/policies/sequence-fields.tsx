import { Box } from '@mantine/core';
import { choices } from '../api/choices.ts';
import { CheckField, JsonField, SelectField, TextField } from '../form/fields.tsx';
import { useField } from '../form/form.tsx';
import { FieldGroup, ListField } from '../form/groups.tsx';
import { Notice } from '../ui/notice.tsx';
import type { Rule } from './draft.ts';

type Action = NonNullable<NonNullable<Rule['sequence']>['actions']>[number];

const ACTIONS = choices<Action['type']>({
  halt_session: 0,
  revoke_session: 0,
  halt_connector: 0,
  webhook: 0,
});

export function SequenceFields() {
  const { value: sequence } = useField<Rule['sequence']>('sequence');
  return (
    <FieldGroup path="sequence" legend="Sequence, to match a chain of calls">
      <ListField path="sequence.steps" noun="step" fresh={{}}>
        {(at) => (
          <div className="columns">
            <TextField path={`${at}.match`} label="Tools" placeholder="crm.*" />
            <JsonField path={`${at}.min_count`} label="Least calls" placeholder="1" />
            <Box mt={32}>
              <CheckField path={`${at}.egress`} label="With a destination" />
            </Box>
          </div>
        )}
      </ListField>
      {sequence !== undefined && (
        <>
          <JsonField path="sequence.window_seconds" label="Window in seconds" placeholder="No limit" />
          <CheckField path="sequence.enforce" on="inline" label="Stop the call that completes the chain" />
          {!sequence.enforce && (
            <Notice tone="wait">
              This rule stops no call, whatever its verdict. A match is recorded afterwards, and its actions
              run.
            </Notice>
          )}
          <ListField path="sequence.actions" noun="action" fresh={{ type: 'halt_session' }}>
            {(at) => <ActionFields at={at} />}
          </ListField>
        </>
      )}
    </FieldGroup>
  );
}

function ActionFields({ at }: { at: string }) {
  const { value: action, set } = useField<{ type: string }>(at);
  return (
    <div className="columns">
      <SelectField path={`${at}.type`} label="Action" options={ACTIONS} onChoose={(type) => set({ type })} />
      {action?.type === 'halt_connector' && <TextField path={`${at}.connector`} label="Connector" />}
      {action?.type === 'webhook' && <TextField path={`${at}.name`} label="Webhook" />}
    </div>
  );
}
