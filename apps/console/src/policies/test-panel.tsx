import { Button, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../api/client.ts';
import type { Body, Reply } from '../api/types.ts';
import { JsonField, SelectField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { Failure } from '../ui/failure.tsx';
import { JsonBlock } from '../ui/json-block.tsx';
import { Panel } from '../ui/page.tsx';
import { Tag } from '../ui/tag.tsx';
import { candidateOf, type Draft } from './draft.ts';
import { STAGES } from './rule-fields.tsx';
import { conditionsOf } from './rule-rows.tsx';

const TEST = '/api/workspace/firewall/test';
type Call = Body<'post', typeof TEST>;

export function TestPanel({ draft }: { draft: Draft }) {
  const [call, setCall] = useState<Call>({ stage: 'mcp', tool_name: '' });
  const test = useMutation({
    mutationFn: (tried: { draft: Draft; call: Call }) =>
      api('post', TEST, { body: { ...tried.call, policy: candidateOf(tried.draft) } }),
  });
  const isCurrent = test.variables?.draft === draft && test.variables.call === call;
  return (
    <Panel title="Test">
      <Text size="sm" c="dimmed">
        Judges one call by the rules above, saved or not. Nothing runs, and no context is asked.
      </Text>
      <Form value={call} onChange={setCall} error={test.error}>
        <div className="columns">
          <TextField path="tool_name" label="Tool name" placeholder="crm.get_customer" />
          <SelectField path="stage" label="At stage" options={STAGES} />
          <TextField path="skill" label="Skill" />
          <TextField path="destination" label="Destination" placeholder="At stage egress" />
        </div>
        <JsonField path="args" label="Arguments as JSON" rows={3} placeholder="{}" />
      </Form>
      <Button variant="default" mr="auto" onClick={() => test.mutate({ draft, call })}>
        Run test
      </Button>
      <Failure error={test.error} />
      <div role="status" aria-label="Test result">
        {isCurrent && test.data && <Ruling draft={draft} {...test.data} />}
      </div>
    </Panel>
  );
}

function Ruling({
  draft,
  verdict,
  rule,
  reason,
  flags,
  args,
}: Reply<'post', typeof TEST> & { draft: Draft }) {
  const named = ({ id, label }: { id: number; label: string | null }) =>
    `rule ${id}${label ? `, “${label}”` : ''}`;
  const decider = rule && draft.rules[rule.id - 1];
  return (
    <Stack gap="xs" fz="sm">
      <div>
        <Tag of={verdict} /> by {rule ? named(rule) : 'default'}: {reason}
      </div>
      {decider && (
        <Text size="sm" c="dimmed" lineClamp={4}>
          It matched {conditionsOf(decider)}.
        </Text>
      )}
      {flags.map((flag) => (
        <div key={flag.id}>
          <Tag of="flag" /> by {named(flag)}
        </div>
      ))}
      {verdict === 'sanitize' && <JsonBlock value={args} />}
    </Stack>
  );
}
