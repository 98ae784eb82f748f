import { Button, CloseButton, Fieldset, Group, Input, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { useField } from './form.tsx';

/** The fields of one object, and what is wrong with it as a whole. */
export function FieldGroup({
  path,
  legend,
  children,
}: {
  path: string;
  legend: string;
  children: ReactNode;
}) {
  const { ownError } = useField(path);
  return (
    <Fieldset legend={legend} p="sm">
      <Stack gap="sm">
        {children}
        {ownError && <Input.Error>{ownError}</Input.Error>}
      </Stack>
    </Fieldset>
  );
}

interface ListProps {
  path: string;
  noun: string;
  fresh: object;
  /** The fields of the item at this path. */
  children: (path: string) => ReactNode;
}

export function ListField({ path, noun, fresh, children }: ListProps) {
  const { value: items = [], set, ownError } = useField<object[]>(path);
  const remove = (at: number) => set(items.length > 1 ? items.toSpliced(at, 1) : undefined);
  return (
    <Stack gap="sm">
      {items.map((_, at) => (
        <Group key={at} role="group" aria-label={`${noun} ${at + 1}`} align="start" wrap="nowrap" gap="xs">
          <Stack flex={1} miw={0} gap="sm">
            {children(`${path}[${at}]`)}
          </Stack>
          <CloseButton mt={28} aria-label={`Remove ${noun} ${at + 1}`} onClick={() => remove(at)} />
        </Group>
      ))}
      {ownError && <Input.Error>{ownError}</Input.Error>}
      <Button size="compact-sm" variant="default" mr="auto" onClick={() => set([...items, fresh])}>
        Add {noun}
      </Button>
    </Stack>
  );
}
