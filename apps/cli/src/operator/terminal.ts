import type { AuditEvent } from '#events';

const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Agents choose names and arguments. Nothing that they write may hide, move the cursor, or reorder or add a line. */
export function printable(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(UNPRINTABLE, (char) => char.split('').map(escape).join(''));
}

export const shellWord = (text: string) =>
  /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

export function eventLine(event: AuditEvent): string {
  const words = [
    event.time,
    event.type.padEnd(22),
    event.session_id,
    event.tool_name,
    [event.action, event.object, event.object_id].filter(Boolean).join(' '),
    event.halted !== undefined && `${event.halted ? 'halted' : 'resumed'} ${event.connector ?? ''}`.trim(),
    event.status,
    event.verdict,
    event.code,
    event.count && `x${event.count}`,
    event.rule_label && `[${event.rule_label}]`,
    event.actor && `by ${event.actor}`,
    event.reason,
    event.code && event.call_id && `call_id: ${event.call_id}`,
  ];
  return printable(words.filter(Boolean).join('  '));
}
