import { Code, Text } from '@mantine/core';
import type { Reply } from '../api/types.ts';
import { spelledOut } from '../ui/spelled-out.ts';
import { Tag } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';

type Source = Reply<'get', '/api/workspace/sessions/{id}/labels'>['labels'][number];

/** A label, and the call that put it on the conversation. */
export function LabelSource({ label, tool_name, call_id, time }: Source) {
  return (
    <Text size="sm">
      <Tag of={label}>{label === '*' ? 'every label' : label}</Tag>{' '}
      {tool_name ? (
        <>
          from <Code>{spelledOut(tool_name)}</Code>
        </>
      ) : (
        'because what the conversation read earlier is not known'
      )}
      {time && (
        <>
          {' '}
          at <Time at={time} />
        </>
      )}
      {call_id && ` (call ${call_id})`}
    </Text>
  );
}
