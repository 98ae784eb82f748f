import { NativeSelect, TextInput } from '@mantine/core';
import { useField } from '../form/form.tsx';

const AGES: Record<string, string> = {
  '10m': 'Last 10 minutes',
  '1h': 'Last hour',
  '1d': 'Last day',
  '1w': 'Last week',
};

const isTime = (text: string) => text.includes('T') && !Number.isNaN(Date.parse(text));

/** Edits `since`, which is an age or a time, and `until`. */
export function TimeFilter() {
  const { value: since = '', set, error } = useField<string>('since');
  const other = since &&
    !Object.hasOwn(AGES, since) && { [since]: isTime(since) ? 'From a set time' : `Last ${since}` };
  const data = Object.entries({ '': 'Any', ...AGES, ...other }).map(([value, label]) => ({ value, label }));
  return (
    <>
      <NativeSelect
        label="Time"
        data={data}
        value={since}
        error={error}
        onChange={({ target }) => set(target.value || undefined)}
      />
      <TimeField path="since" label="From" />
      <TimeField path="until" label="Until" />
    </>
  );
}

/** Shows local time and keeps UTC, so that a shared address means the same in any time zone. */
function TimeField({ path, label }: { path: string; label: string }) {
  const { value = '', set } = useField<string>(path);
  return (
    <TextInput
      type="datetime-local"
      label={label}
      max="9999-12-31T23:59"
      value={isTime(value) ? localTime(new Date(value)) : ''}
      onChange={({ target }) => set(isTime(target.value) ? new Date(target.value).toISOString() : undefined)}
    />
  );
}

const localTime = (time: Date) =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
