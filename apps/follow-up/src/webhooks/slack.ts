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
export function slackMessage(event: AuditEvent) {
  const lines = SHOWN.flatMap((field) =>
    event[field]?.length ? `${field}: ${asText(String(event[field]))}` : [],
  );
  const text = [`Callward: ${event.type}`, ...lines].join('\n');
  return {
    text,
    // Slack makes links of bare addresses in `text`, which a plain block takes the place of.
    blocks: [
      { type: 'section', text: { type: 'plain_text', text: text.slice(0, MAX_BLOCK_CHARS), emoji: false } },
    ],
    mrkdwn: false,
    parse: 'none',
    unfurl_links: false,
    unfurl_media: false,
  };
}

function asText(value: string): string {
  return value
    .slice(0, MAX_VALUE_CHARS)
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, ' ')
    .replace(/[&<>]/g, (char) => ENTITIES[char] ?? char);
}
