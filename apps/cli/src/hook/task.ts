import type { Payload } from './client.ts';

/** The most that a session takes at once. */
const MAX_CHARS = 100_000;
/** An agent's own notices, such as a subagent's report, arrive as prompts that start with a tag. */
const NOTICE = /^\s*<[a-z][\w-]*[\s>]/i;
/** Gemini adds the files that a prompt mentions. */
const ATTACHMENTS = '--- Content from referenced files ---';

/** What a person typed, if this prompt is theirs. In CI, a prompt is often made from an issue's text. */
export function typedTask({ prompt, agent_id }: Payload): string | undefined {
  if (typeof prompt !== 'string' || agent_id || process.env['CI'] || NOTICE.test(prompt)) return undefined;
  const [typed = ''] = prompt.split(ATTACHMENTS, 1);
  // A cut must not leave the start of a longer address as a word.
  const end = typed.length > MAX_CHARS ? typed.lastIndexOf(' ', MAX_CHARS) : typed.length;
  return typed.slice(0, Math.max(end, 0)).trim() || undefined;
}
