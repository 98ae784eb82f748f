import {
  type AgentSession,
  CallwardError,
  type Launcher,
  openSession,
  RefreshingToken,
  requestJson,
  revokeSession,
} from '#client';
import { Refusal } from '#refusal';
import { CONNECT_WID } from '#seal';
import { messageOf, say, UsageError } from '../failure.ts';
import { NotRunning, type SessionSource } from './session-source.ts';

const SESSION_MS = 12 * 3_600_000;
const ENDED = new Refusal('SESSION_NOT_FOUND', 'An operator ended this session. Stop, and tell your user.');
const HALTED = new Refusal('SESSION_INACTIVE', 'This session is halted. Stop, and tell your user.');

export type Launch = Launcher & { context: string };

interface Opened {
  id: string;
  launcherKey: string;
  token: RefreshingToken;
}

/** Opens a session with a launcher key, and another whenever that one runs out. */
export class LaunchedSessions implements SessionSource {
  #opened?: Opened;
  #opening?: Promise<Opened | Refusal>;

  /** `locate` is asked each time, since Callward may have started again, with another port or key. */
  constructor(
    private readonly locate: () => Launch,
    private readonly sub?: string,
    readonly start?: SessionSource['start'],
  ) {}

  async current(): Promise<AgentSession | Refusal> {
    const launch = this.locate();
    let opened: Opened | Refusal | undefined = this.#opened;
    if (opened?.launcherKey !== launch.token || opened.token.isRunningOut) {
      opened = await (this.#opening ??= this.#renew(launch).finally(() => (this.#opening = undefined)));
      if (opened instanceof Refusal) return opened;
    }
    opened.token.moveTo(launch.url);
    return { ...opened.token.credentials, url: launch.url };
  }

  async close(): Promise<void> {
    await this.#opening?.catch(() => {});
    if (!this.#opened) return;
    const { id } = this.#opened;
    try {
      await revokeSession(this.locate(), id);
    } catch (error) {
      say(`could not revoke session ${id}, but its private key ends here: ${messageOf(error)}`);
    }
  }

  /** Whoever revoked or halted the last session meant the agent to stop, so it gets no other. */
  async #renew(launch: Launch): Promise<Opened | Refusal> {
    try {
      return (this.#opened && (await stopReason(this.#opened, launch))) ?? (await this.#open(launch));
    } catch (error) {
      if (error instanceof CallwardError && error.code < 500) throw new UsageError(error.message);
      throw new NotRunning(
        `cannot open a session at ${launch.url}: ${messageOf((error as Error).cause ?? error)}`,
      );
    }
  }

  async #open(launch: Launch): Promise<Opened> {
    const { context } = launch;
    const options = {
      context,
      sub: this.sub,
      wid: CONNECT_WID,
      expiresAt: new Date(Date.now() + SESSION_MS),
      launcherOnly: true,
      // The client's conversation goes on, and so do its labels.
      resumes: this.#opened?.id,
    };
    const session = await openSession(launch, options);
    say(`opened session ${session.sessionId} in context ${context}`);
    return (this.#opened = {
      id: session.sessionId,
      launcherKey: launch.token,
      token: new RefreshingToken(session),
    });
  }
}

async function stopReason({ id, launcherKey, token }: Opened, launch: Launch): Promise<Refusal | undefined> {
  // A token that expired while the machine slept cannot tell, but the key that opened the session can look it up.
  if (launcherKey !== launch.token) return token.isShutOut ? ENDED : undefined;
  try {
    const { halted } = await requestJson<{ halted: boolean }>(launch.url, `/v1/seal/sessions/${id}`, {
      token: launcherKey,
    });
    return halted ? HALTED : undefined;
  } catch (error) {
    if (error instanceof CallwardError && error.code === 404) return ENDED;
    throw error;
  }
}
