import { Checkbox, Code, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { Item } from '../api/types.ts';
import { LabelSource } from '../sessions/label-source.tsx';
import { spelledOut } from '../ui/spelled-out.ts';

interface Props extends Pick<Item<'/api/workspace/firewall/approvals'>, 'sources' | 'unknown_targets'> {
  remember: boolean;
  /** Missing once the call is decided. */
  onRemember?: (remember: boolean) => void;
}

/** For a call that is held because of what its conversation has read: where that came from, and where the call goes. */
export function HoldCause({ sources = [], unknown_targets = [], remember, onRemember }: Props) {
  // A decision erases them, but the card must keep its size.
  const [targets] = useState(unknown_targets);
  if (sources.length + targets.length === 0) return null;
  return (
    <Stack gap="xs">
      {sources.map((source) => (
        <LabelSource key={source.label} {...source} />
      ))}
      {targets.map((target) => (
        <Text key={target} size="sm" style={{ overflowWrap: 'anywhere' }}>
          Unknown target: <Code>{spelledOut(target)}</Code>
          {/[^\0-~]/.test(target) && ' It has characters outside ASCII, which can imitate another name.'}
        </Text>
      ))}
      {targets.length > 0 && (
        <Checkbox
          label={`If approved, remember ${targets.length > 1 ? 'these targets' : 'this target'} for the conversation`}
          disabled={!onRemember}
          checked={remember}
          onChange={({ target }) => onRemember?.(target.checked)}
        />
      )}
    </Stack>
  );
}
