import { Checkbox, Group, NativeSelect, Stack, Textarea, TextInput } from '@mantine/core';
import { type ChangeEvent, useState } from 'react';
import { parseJson, stringifyJson } from '#json';
import { useField } from './form.tsx';

interface Props {
  path: string;
  label: string;
  placeholder?: string;
  disabled?: boolean;
}

/** An input for a value that is not the text itself. What was typed stays, for as long as it means that value. */
function useTyped<Value>(
  path: string,
  read: (text: string) => Value | undefined,
  print: (value: Value) => string,
) {
  const { value, set, error } = useField<Value>(path);
  const [typed, setTyped] = useState('');
  const printed = (some: Value | undefined) => (some === undefined ? '' : print(some));
  return {
    value: printed(read(typed)) === printed(value) ? typed : printed(value),
    error,
    onChange: ({ target }: ChangeEvent<{ value: string }>) => {
      setTyped(target.value);
      set(read(target.value));
    },
  };
}

/** A space that was pasted with a name or a pattern would make it match nothing, so it goes unless `verbatim`. */
const tidied = (text: string, verbatim?: boolean) => (verbatim ? text : text.trim());

export function TextField({ path, rows, verbatim, ...props }: Props & { rows?: number; verbatim?: boolean }) {
  const input = useTyped(path, (text) => tidied(text, verbatim) || undefined, String);
  return rows ? <Textarea rows={rows} {...props} {...input} /> : <TextInput {...props} {...input} />;
}

/** Text that is not JSON is a string: the server then says if it wanted something else. */
function readJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text || undefined;
  }
}

/** For numbers too, which so keep every digit. */
export function JsonField({ path, rows, ...props }: Props & { rows?: number }) {
  const input = useTyped(path, readJson, stringifyJson);
  return rows ? <Textarea rows={rows} {...props} {...input} /> : <TextInput {...props} {...input} />;
}

interface LinesProps extends Props {
  verbatim?: boolean;
  /** Its entries are names, which hold no comma, so a comma separates them too. */
  names?: boolean;
}

function useLines({ path, verbatim, names }: LinesProps, empty?: []) {
  function read(text: string) {
    const lines = text.split(names ? /[\n,]/ : '\n').filter((line) => line.trim());
    return lines.length > 0 ? lines.map((line) => tidied(line, verbatim)) : empty;
  }
  return { rows: 2, resize: 'vertical' as const, ...useTyped(path, read, (lines) => lines.join('\n')) };
}

export function LinesField(props: LinesProps) {
  return (
    <Textarea
      label={props.label}
      placeholder={props.placeholder ?? 'One on each line'}
      {...useLines(props)}
    />
  );
}

/** An emptied list allows nothing. Only the box labelled `any` lifts the limit. */
export function AllowlistField({ any, ...props }: LinesProps & { any: string }) {
  const { value, set } = useField<string[]>(props.path);
  const placeholder = value ? 'None is allowed' : 'No limit';
  return (
    <Stack gap={6}>
      <Textarea label={props.label} placeholder={placeholder} {...useLines(props, [])} />
      <Checkbox size="xs" label={any} checked={!value} onChange={() => set(value ? undefined : [])} />
    </Stack>
  );
}

/** `none` names the choice of no value. `onChoose` takes the place of setting the field. */
export function SelectField({
  path,
  options,
  none,
  onChoose,
  ...props
}: Props & {
  options: readonly string[];
  none?: string;
  onChoose?: (choice: string) => void;
}) {
  const { value: given = '', set, error } = useField<string | object>(path);
  // An object, such as `approvers: { claims }`, is shown and kept, but cannot be chosen here.
  const value = typeof given === 'string' ? given : JSON.stringify(given);
  const choices = typeof given === 'string' ? options : [...options, value];
  const data = none ? [{ value: '', label: none }, ...choices] : choices;
  return (
    <NativeSelect
      {...props}
      data={data}
      value={value}
      error={error}
      onChange={({ target }) => (onChoose ? onChoose(target.value) : set(target.value || undefined))}
    />
  );
}

/** `off` is the value of an empty box. */
export function CheckField({ path, on = true, off, ...props }: Props & { on?: unknown; off?: false }) {
  const { value, set, error } = useField(path);
  return (
    <Checkbox
      {...props}
      checked={value === on}
      error={error}
      onChange={({ target }) => set(target.checked ? on : off)}
    />
  );
}

export function ChoicesField({ path, label, options }: Props & { options: readonly string[] }) {
  const { value = [], set, error } = useField<string[]>(path);
  return (
    <Checkbox.Group
      label={label}
      value={value}
      error={error}
      onChange={(chosen) => set(chosen.length > 0 ? chosen : undefined)}
    >
      <Group gap="sm" mt={4}>
        {options.map((option) => (
          <Checkbox key={option} value={option} label={option} />
        ))}
      </Group>
    </Checkbox.Group>
  );
}
