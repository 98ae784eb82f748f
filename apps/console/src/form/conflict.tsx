import { Button, Group } from '@mantine/core';
import { stringifyJson } from '#json';
import { Notice } from '../ui/notice.tsx';
import { spelledOut } from '../ui/spelled-out.ts';
import type { Clash } from './merge.ts';

export function Conflict({
  isBehind,
  clashes,
  onMerge,
}: {
  isBehind: boolean;
  clashes: Clash[];
  onMerge: () => void;
}) {
  if (isBehind)
    return (
      <Notice tone="wait">
        <Group justify="space-between" gap="xs">
          This has changed since you began to edit it. Merge your edits into the new version, check it, and
          save.
          <Button size="compact-sm" variant="default" onClick={onMerge}>
            Merge
          </Button>
        </Group>
      </Notice>
    );
  return (
    clashes.length > 0 && (
      <Notice tone="wait">
        You both changed the following. Saving replaces their value with yours.
        {clashes.map(({ path, theirs }) => (
          <div key={path}>
            {spelledOut(
              `${path}: they ${theirs === undefined ? 'removed it' : `set ${stringifyJson(theirs)}`}`,
            )}
          </div>
        ))}
      </Notice>
    )
  );
}
