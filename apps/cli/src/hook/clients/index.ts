import type { Client, Payload } from '../client.ts';
import type { HookClient } from '../registrations.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';

/** In the order in which they are tried on a foreign payload. */
export const CLIENTS: Record<HookClient, Client> = {
  cursor,
  gemini,
  codex,
  copilot,
  'claude-code': claudeCode,
};

/** The client that wrote the payload, which may not be the one whose settings named the hook. */
export function senderOf(payload: Payload, named: HookClient): HookClient {
  // This event has none of the fields that tell the clients apart.
  if (payload['hook_event_name'] === 'SessionStart') return named;
  const names = [named, ...(Object.keys(CLIENTS) as HookClient[])];
  return names.find((name) => CLIENTS[name].recognizes(payload)) ?? named;
}
