import { NativeSelect } from '@mantine/core';
import { useGet } from '../api/hooks.ts';
import { type Rule, withPreset } from './draft.ts';

export function PresetPicker({ rules, onChange }: { rules: Rule[]; onChange: (rules: Rule[]) => void }) {
  const presets = useGet('/api/workspace/firewall/presets', {}, false).data?.items ?? [];
  const rulesOf = (chosen: string) => presets.find(({ name }) => name === chosen)?.rules ?? [];
  return (
    <NativeSelect
      aria-label="Add a preset"
      value=""
      onChange={({ target }) => onChange(withPreset(rules, rulesOf(target.value)))}
    >
      <option value="">Add a preset…</option>
      {presets.map(({ name, description }) => (
        <option key={name} title={description}>
          {name}
        </option>
      ))}
    </NativeSelect>
  );
}
