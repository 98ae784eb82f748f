import { Button, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { useGet } from '../api/hooks.ts';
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
const CONTEXTS = '/api/workspace/security-contexts';
const FIREWALL_BLOCKED = 2100;
type Call = Body<'post', typeof TEST>;

export function TestPanel({ draft }: { draft: Draft }) {
  const [call, setCall] = useState<Call>({ stage: 'mcp', tool_name: '' });
  const test = useMutation({
    mutationFn: (tried: { draft: Draft; call: Call }) =>
      api('post', TEST, { body: { ...tried.call, policy: candidateOf(tried.draft) } }),
  });
  const listed = useGet(CONTEXTS, { query: { limit: 1000 } }, false);
  const contexts = listed.data?.items.map(({ name }) => name) ?? [];
  const isCurrent = test.variables?.draft === draft && test.variables.call === call;
  return (
    <Panel title="Test">
      <Text size="sm" c="dimmed">
        Shows what the gateway would decide under the rules above, saved or not. Nothing runs.
      </Text>
      <Form value={call} onChange={setCall} error={test.error}>
        <div className="columns">
          <TextField path="tool_name" label="Tool name" placeholder="crm.get_customer" />
          <SelectField path="stage" label="At stage" options={STAGES} />
          <SelectField path="context" label="In context" options={contexts} none="Any tool allowed" />
          <TextField path="skill" label="Skill" />
          <TextField path="destination" label="Destination" placeholder="Besides those in the arguments" />
        </div>
        <JsonField path="args" label="Arguments as JSON" rows={3} placeholder="{}" />
      </Form>
      <Button variant="default" mr="auto" onClick={() => test.mutate({ draft, call })}>
        Run test
      </Button>
      <Failure error={test.error} />
      <div role="status" aria-label="Test result">
        {isCurrent && test.data && <TestResult draft={draft} {...test.data} />}
      </div>
    </Panel>
  );
}

function TestResult({
  draft,
  verdict,
  rule,
  reason,
  code,
  flags,
  args,
}: Reply<'post', typeof TEST> & { draft: Draft }) {
  const named = ({ id, label }: { id: number; label: string | null }) =>
    `rule ${id}${label ? `, “${label}”` : ''}`;
  const decider = rule && draft.rules[rule.id - 1];
  return (
    <Stack gap="xs" fz="sm">
      <div>
        <Tag of={verdict} /> by{' '}
        {rule ? named(rule) : code && code !== FIREWALL_BLOCKED ? `error ${code}` : 'default'}: {reason}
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
