import { Button, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../api/client.ts';
import type { Body } from '../api/types.ts';
import { JsonField, TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { Failure } from '../ui/failure.tsx';
import { Notice } from '../ui/notice.tsx';
import { Panel } from '../ui/page.tsx';
import { spelledOut } from '../ui/spelled-out.ts';
import { Tag } from '../ui/tag.tsx';
import { EXPLAIN, type Explanation } from './explanation.ts';
import { YamlBlock } from './yaml-block.tsx';

type Given = Body<'post', typeof EXPLAIN>;

/** The arguments may hold secrets, so they stay out of the address. */
export function FixPanel({ explanation }: { explanation: Explanation }) {
  const [given, setGiven] = useState<Given>({ call: explanation.call_id });
  const tried = useMutation({ mutationFn: (body: Given) => api('post', EXPLAIN, { body }) });
  const { fix, notes } = (tried.variables === given && tried.data) || explanation;
  const remarks = notes.map((note) => (
    <Notice key={note} tone="note">
      {spelledOut(note)}
    </Notice>
  ));
  if (!fix && !explanation.needs_args) return remarks;
  return (
    <Panel title="To let it through">
      {explanation.needs_args && (
        <>
          <Text size="sm" c="dimmed">
            Events hold no arguments. Paste the call's arguments to get the narrowest exception. Nothing is
            changed.
          </Text>
          <Form value={given} onChange={setGiven} error={tried.error}>
            <JsonField path="args" label="Arguments as JSON" rows={3} placeholder="{}" />
            <TextField path="cwd" label="Working folder" placeholder="If the call has relative paths" />
          </Form>
          <Button
            variant="default"
            mr="auto"
            loading={tried.isPending}
            disabled={given.args === undefined}
            onClick={() => tried.mutate(given)}
          >
            Find a fix
          </Button>
          <Failure error={tried.error} />
        </>
      )}
      {remarks}
      {fix && (
        <>
          <Text size="sm">{spelledOut(fix.summary)}</Text>
          <YamlBlock>{fix.yaml}</YamlBlock>
          <Text size="sm">
            The call then gets <Tag of={fix.verdict} />. This file checks that with{' '}
            <code>callward policy test</code>:
          </Text>
          <YamlBlock>{fix.test}</YamlBlock>
        </>
      )}
    </Panel>
  );
}
