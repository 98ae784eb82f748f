import { Button, Fieldset, Group, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useWrite } from '../api/hooks.ts';
import { Dialog, type DialogProps } from '../ui/dialog.tsx';
import { Failure } from '../ui/failure.tsx';
import { Form } from './form.tsx';

interface Props<Value> extends Omit<DialogProps, 'children'> {
  verb: string;
  color?: 'red';
  initial: Value;
  /** Without it, the form can only be read. */
  submit?: (value: Value) => Promise<unknown>;
  children: (value: Value) => ReactNode;
}

export function FormDialog<Value>({ verb, color, initial, submit, children, ...dialog }: Props<Value>) {
  const [value, setValue] = useState(initial);
  const write = useWrite(async () => submit?.(value), dialog.onClose);
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          write.mutate();
        }}
      >
        <Stack>
          <Form value={value} onChange={setValue} error={write.error}>
            <Fieldset variant="unstyled" disabled={!submit}>
              <Stack>{children(value)}</Stack>
            </Fieldset>
          </Form>
          <Failure error={write.error} />
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={dialog.onClose}>
              {submit ? 'Cancel' : 'Done'}
            </Button>
            {submit && (
              <Button type="submit" color={color} loading={write.isPending}>
                {verb}
              </Button>
            )}
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}
