import type { AuditEvent } from '#events';

/** Agents choose tool names. Nothing that they write may move the cursor, or reorder or add a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (char) => {
    return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
}

export const shellWord = (text: string) =>
  /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

export function eventLine(event: AuditEvent): string {
  const words = [
    event.time,
    event.type.padEnd(22),
    event.session_id,
    event.tool_name,
    event.object && `${event.action} ${event.object} ${event.object_id}`,
    event.halted !== undefined && `${event.halted ? 'halted' : 'resumed'} ${event.connector ?? ''}`.trim(),
    event.status,
    event.verdict,
    event.code,
    event.count && `x${event.count}`,
    event.rule_label && `[${event.rule_label}]`,
    event.actor && `by ${event.actor}`,
    event.reason,
  ];
  return printable(words.filter(Boolean).join('  '));
}
