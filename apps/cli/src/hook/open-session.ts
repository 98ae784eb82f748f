// The slow path, loaded only for a conversation's first call, or when Callward has stopped since its last.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addTask, CallwardError, openBearerSession } from '#client';
import { HOOK_WID } from '#seal';
import { launchFromDataDir, localUser } from '../connect/launcher-file.ts';
import { startOnDemand } from '../stack/background.ts';
import { writePrivate } from '../stack/data-dir.ts';
import type { Conversation, StoredSession } from './conversation.ts';
import type { HookOptions } from './options.ts';

/** A conversation can be resumed, and then finds its own session for this long. */
const SESSION_MS = 30 * 24 * 3_600_000;
/** How long another hook may take to store the session that it opened. */
const RIVAL_MS = 8000;

/** Starts Callward if need be, and gives the conversation's session, opening one if it has none. */
export async function findOrOpenSession(
  conversation: Conversation,
  { client, dataDir, context }: HookOptions,
  onStarted: () => void,
): Promise<StoredSession> {
  await startOnDemand(dataDir);
  onStarted();
  const { owner, ...launch } = launchFromDataDir(dataDir, context);
  const store = (session: Omit<StoredSession, 'gatewayUrl' | 'owner'>) => {
    const located = { ...session, gatewayUrl: launch.url, owner };
    writePrivate(conversation.sessionFile, JSON.stringify(located));
    return located;
  };
  const last = conversation.storedSession();
  if (last && last.expiresAt > Date.now()) return store(last);

  // A session's id can be used once, so of several hooks at the same time only one opens it.
  for (let number = (last?.number ?? 0) + 1; ; number++) {
    const sessionId = sessionIdOf(client, conversation, number);
    const resumes =
      number > 1 ? sessionIdOf(client, conversation, number - 1) : conversation.isResumed || undefined;
    const expiresAt = Date.now() + SESSION_MS;
    const options = {
      context: launch.context,
      sessionId,
      resumes,
      sub: localUser(),
      wid: HOOK_WID,
      launcherOnly: true,
    };
    try {
      const { bearerToken } = await openBearerSession(launch, { ...options, expiresAt: new Date(expiresAt) });
      const session = store({ token: bearerToken, expiresAt, number });
      removeOldConversations(dirname(conversation.folder));
      return session;
    } catch (error) {
      if (!(error instanceof CallwardError && error.code === 409)) throw error;
    }
    for (const until = Date.now() + RIVAL_MS; Date.now() < until; await sleep(20)) {
      const opened = conversation.usableSession();
      if (opened) return opened;
    }
  }
}

export function addToTask(
  conversation: Conversation,
  { client, dataDir, context }: HookOptions,
  number: number,
  task: string,
): Promise<void> {
  return addTask(launchFromDataDir(dataDir, context), sessionIdOf(client, conversation, number), task);
}

function sessionIdOf(client: string, { id }: Conversation, number: number): string {
  return `${client}-${id}${number > 1 ? `-${number}` : ''}`;
}

function removeOldConversations(parent: string): void {
  const cutoff = Date.now() - 2 * SESSION_MS;
  for (const folder of readdirSync(parent).map((name) => join(parent, name))) {
    const changedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (changedAt < cutoff) rmSync(folder, { recursive: true, force: true });
  }
}
