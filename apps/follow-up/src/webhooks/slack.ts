import type { AuditEvent } from '#events';

const MAX_VALUE_CHARS = 200;
const MAX_BLOCK_CHARS = 3000;

const SHOWN = [
  'workspace',
  'session_id',
  'sub',
  'tool_name',
  'connector',
  'rule_label',
  'verdict',
  'status',
  'reason',
  'approval_id',
  'actions',
  'follow_up',
  'actor',
  'id',
] as const;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Agents choose tool names and operators write labels. None of it may become a mention, a link or a line of its own. */
export function slackMessage(event: AuditEvent, consoleUrl?: string) {
  const isHold = event.type === 'ApprovalRequested';
  const text = isHold ? describeHold(event) : listFields(event);
  return {
    text,
    // Slack makes links of bare addresses in `text`, which a plain block takes the place of.
    blocks: [
      { type: 'section', text: { type: 'plain_text', text: text.slice(0, MAX_BLOCK_CHARS), emoji: false } },
      ...(isHold && consoleUrl ? [reviewButton(consoleUrl)] : []),
    ],
    mrkdwn: false,
    parse: 'none',
    unfurl_links: false,
    unfurl_media: false,
  };
}

function listFields(event: AuditEvent): string {
  const lines = SHOWN.flatMap((field) =>
    event[field]?.length ? `${field}: ${asText(String(event[field]))}` : [],
  );
  return [`Callward: ${event.type}`, ...lines].join('\n');
}

function describeHold({
  sub = '',
  tool_name = '',
  rule_label,
  reason,
  approval_id,
  workspace,
}: AuditEvent): string {
  const why = rule_label
    ? `the rule "${asText(rule_label)}"`
    : `the policy (${asText(reason ?? 'no rule matched')})`;
  return (
    `An agent working for ${asText(sub)} wants to call ${asText(tool_name)}, and ${why} asks for approval.\n` +
    `Approval ${approval_id} in workspace ${asText(workspace)}`
  );
}

function reviewButton(consoleUrl: string) {
  const url = `${consoleUrl.replace(/\/$/, '')}/#/approvals`;
  const text = { type: 'plain_text', text: 'Review in Callward' };
  return { type: 'actions', elements: [{ type: 'button', text, url }] };
}

function asText(value: string): string {
  return value
    .slice(0, MAX_VALUE_CHARS)
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, ' ')
    .replace(/[&<>]/g, (char) => ENTITIES[char] ?? char);
}
