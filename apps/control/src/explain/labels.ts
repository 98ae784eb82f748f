import type { DataSource } from 'typeorm';
import type { Explanation } from '#authoring';
import type { AuditEvent } from '#events';

// The first call to bring each set of labels, since the session's labels were last cleared.
const LABELLING_CALLS = String.raw`
  WITH earlier AS (
    SELECT seq, type, body FROM events
    WHERE workspace = $1 AND session_id = $2 AND seq < (SELECT seq FROM events WHERE id = $3)
      AND (type = 'LabelsCleared' OR body LIKE '%"labels":[%'))
  SELECT body FROM (
    SELECT DISTINCT ON (1) substring(body FROM '"labels":\[[^]]*'), seq, body FROM earlier
    WHERE seq > (SELECT coalesce(max(seq), 0) FROM earlier WHERE type = 'LabelsCleared') ORDER BY 1, seq
  ) firsts ORDER BY seq`;

/** The labels that a session's calls had brought before this event, and those of the call that the event names. */
export async function labelsBefore(store: DataSource, event: AuditEvent): Promise<Explanation['labels']> {
  const { workspace, session_id, id, source_call_id } = event;
  const rows = await store.query<{ body: string }[]>(LABELLING_CALLS, [workspace, session_id, id]);
  // It may be of another session of the same conversation.
  const sources = await store.query<{ body: string }[]>(
    'SELECT body FROM events WHERE workspace = $1 AND call_id = $2',
    [workspace, source_call_id],
  );
  const found = new Map<string, Explanation['labels'][number]>();
  for (const { body } of [...sources, ...rows]) {
    const { labels = [], tool_name, call_id } = JSON.parse(body) as AuditEvent;
    for (const label of labels) if (!found.has(label)) found.set(label, { label, tool_name, call_id });
  }
  return [...found.values()];
}
