import './events.css';
import { Tag, toneOf } from '../ui/tag.tsx';
import type { AuditEvent } from './audit-event.ts';

/** Shadow mode records `audit`, and only the reason says what it would have done. */
const SHADOW_REASON = /^\[shadow\] would (\w+)/;

export function Outcome({ event }: { event: AuditEvent }) {
  const { type, verdict, status, action, halted, reason = '', shadow } = event;
  const unenforced = SHADOW_REASON.exec(reason)?.[1] ?? (shadow && type === 'SequenceMatched' && 'act');
  if (!unenforced) return <Tag of={status ?? verdict ?? action ?? (halted ? 'halted' : undefined)} />;
  return (
    <span className="tag shadow" data-tone={toneOf('shadow')} title="Shadow mode: this was not enforced">
      would {unenforced === 'pending_approval' ? 'hold' : unenforced}
    </span>
  );
}
