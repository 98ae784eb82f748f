import { Button, Fieldset, Group, Stack } from '@mantine/core';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useWrite } from '../api/hooks.ts';
import { Dialog, type DialogProps } from '../ui/dialog.tsx';
import { Failure } from '../ui/failure.tsx';
import { Notice } from '../ui/notice.tsx';
import { Conflict } from './conflict.tsx';
import { Form } from './form.tsx';
import { useDraft } from './use-draft.ts';

interface Props<Value> extends Omit<DialogProps, 'children'> {
  verb: string;
  color?: 'red';
  /** If it changes while the form has edits, the user is asked to merge. */
  initial: Value;
  /** Edits are kept under this name until they are submitted or cancelled. */
  keepAs?: string;
  /** Without it, the form can only be read. `base` is what the edits began from. */
  submit?: (value: Value, base: Value) => Promise<unknown>;
  children: (value: Value) => ReactNode;
}

export function FormDialog<Value>({
  verb,
  color,
  initial,
  keepAs,
  submit,
  children,
  onClose,
  ...dialog
}: Props<Value>) {
  const { draft, base, isEdited, isBehind, clashes, setDraft, discard, merge } = useDraft(
    initial,
    submit && keepAs,
  );
  const [isRestored] = useState(isEdited);
  function finish() {
    discard();
    onClose();
  }
  const write = useWrite(async () => submit?.(draft, base), finish);
  const { form, isAtField } = useFaultyField(write.error);
  return (
    // A request cannot be taken back, so the dialog stays until its outcome is known.
    <Dialog {...dialog} onClose={() => write.isPending || onClose()}>
      <form
        ref={form}
        onSubmit={(event) => {
          event.preventDefault();
          write.mutate();
        }}
      >
        <Stack>
          {isRestored && <Notice tone="note">Your unsaved edits were kept. Cancel discards them.</Notice>}
          <Form value={draft} onChange={setDraft} error={write.error}>
            <Fieldset variant="unstyled" disabled={!submit || write.isPending}>
              <Stack>{children(draft)}</Stack>
            </Fieldset>
          </Form>
          {!isAtField && !isBehind && <Failure error={write.error} />}
          <Conflict
            isBehind={isBehind && !write.isPending}
            clashes={clashes}
            onMerge={() => {
              merge();
              write.reset();
            }}
          />
          <Group justify="end" gap="xs">
            <Button variant="default" disabled={write.isPending} onClick={finish}>
              {submit ? 'Cancel' : 'Done'}
            </Button>
            {submit && (
              <Button type="submit" color={color} loading={write.isPending} disabled={isBehind}>
                {verb}
              </Button>
            )}
          </Group>
        </Stack>
      </form>
    </Dialog>
  );
}

/** Moves the focus to the first field that shows the error, and says whether there is one. */
function useFaultyField(error: Error | null) {
  const form = useRef<HTMLFormElement>(null);
  const [isAtField, setAtField] = useState(false);
  useEffect(() => {
    const field = error && form.current?.querySelector<HTMLElement>('[aria-invalid=true]');
    field?.focus();
    setAtField(Boolean(field));
  }, [error]);
  return { form, isAtField };
}
