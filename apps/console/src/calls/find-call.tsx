import { Button, Stack } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { api } from '../api/client.ts';
import { TextField } from '../form/fields.tsx';
import { Form } from '../form/form.tsx';
import { Failure } from '../ui/failure.tsx';
import { Page } from '../ui/page.tsx';
import { EXPLAIN } from './explanation.ts';

export function FindCall() {
  const [, navigate] = useLocation();
  const [pasted, setPasted] = useState<{ call?: string }>({});
  const find = useMutation({
    mutationFn: () => api('post', EXPLAIN, { body: { call: pasted.call ?? '' } }),
    onSuccess: ({ call_id }) => navigate(`/calls/${call_id}`),
  });
  return (
    <Page title="Explain a call">
      <Stack maw="45rem">
        <Form value={pasted} onChange={setPasted} error={find.error}>
          <TextField
            path="call"
            label="Refusal or call id"
            rows={5}
            placeholder="Paste what the agent was told"
          />
        </Form>
        <Button mr="auto" loading={find.isPending} onClick={() => find.mutate()}>
          Explain
        </Button>
        <Failure error={find.error} />
      </Stack>
    </Page>
  );
}
