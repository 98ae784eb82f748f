import { useCan } from '../access/me.ts';
import { api } from '../api/client.ts';
import { useGet } from '../api/hooks.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Panel } from '../ui/page.tsx';
import { LabelSource } from './label-source.tsx';

const LABELS = '/api/workspace/sessions/{id}/labels';

/** Shows nothing for a conversation with no labels. */
export function ConversationLabels({ id }: { id: string }) {
  const can = useCan();
  const labels = useGet(LABELS, { path: { id } }).data?.labels ?? [];
  if (labels.length === 0) return null;
  const clear = can('developer') && (
    <Confirm
      verb="Clear"
      what="labels"
      effect="Rules will treat this conversation as if it had read nothing. The agent still remembers what it read, including any planted instructions."
      action={() => api('delete', LABELS, { path: { id } })}
    />
  );
  return (
    <Panel title="Labels" actions={clear}>
      {labels.map((source) => (
        <LabelSource key={source.label} {...source} />
      ))}
    </Panel>
  );
}
