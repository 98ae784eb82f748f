import { Refusal } from '#refusal';
import type { Flow } from './call-flow.ts';

const MAX_SHOWN_CHARS = 200;

/** Why a flow rule decided, in sentences for the agent and its user. It quotes arguments, so no event may hold it. */
export function explainCause(flow: Flow | undefined): string {
  const { sources = [], unknown = [] } = flow?.cause ?? {};
  const sentences = sources.map(({ label, tool_name, call_id }) =>
    tool_name
      ? `This conversation has read ${label} content from ${tool_name}${call_id ? ` (call ${call_id})` : ''}.`
      : `This conversation counts as ${label}, because what it read earlier is not known.`,
  );
  const targets = unknown.map(({ text }) => JSON.stringify(text.slice(0, MAX_SHOWN_CHARS)));
  if (targets.length > 0)
    sentences.push(`Unknown target${targets.length > 1 ? 's' : ''}: ${targets.join(', ')}.`);
  return sentences.join(' ');
}

export function withCause(refusal: Refusal, flow: Flow | undefined): Refusal {
  if (!flow?.cause) return refusal;
  const { name, message, details, reason } = refusal;
  const { sources, unknown } = flow.cause;
  const more = { sources, unknown_targets: unknown.map(({ text }) => text.slice(0, MAX_SHOWN_CHARS)) };
  return new Refusal(name, `${message} ${explainCause(flow)}`, { ...details, ...more }, reason);
}
