import type { Claims } from '#seal';
import { CallwardError } from './error.ts';
import { refreshSession } from './sessions.ts';
import type { Credentials } from './sign.ts';

const REVOKED_OR_HALTED = [1005, 1006];
const RETRY_MS = 10_000;
/** On a clock that runs ahead, a short-lived token is due as soon as it arrives. */
const LEAST_PAUSE_MS = 1000;
const LONGEST_MARGIN_SECONDS = 30;

export interface AgentSession extends Credentials {
  url: string;
  /** The end of the session, if it is known. It saves one refresh. */
  expiresAt?: Date;
}

/** A session's token, replaced halfway through its life. An expired one cannot be, so an idle agent's is too. */
export class RefreshingToken {
  /** Whether a refresh found the session revoked or halted, and none has worked since. */
  isShutOut = false;
  #session: AgentSession;
  #refreshAt = Infinity;
  #timer?: NodeJS.Timeout;

  constructor(session: AgentSession) {
    this.#session = session;
    this.#schedule();
  }

  /** While the token at hand still works, no call waits for the next one or fails with it. */
  get credentials(): Credentials {
    if (Date.now() >= this.#refreshAt) this.#refreshQuietly();
    return this.#session;
  }

  /** Whether a call that is signed now might arrive too late for the token. */
  get isRunningOut(): boolean {
    const { iat, exp } = timesOf(this.#session.securityToken);
    return exp - Date.now() / 1000 < Math.min((exp - iat) / 8, LONGEST_MARGIN_SECONDS);
  }

  /** For a gateway that has started again at another address. */
  moveTo(url: string): void {
    this.#session = { ...this.#session, url };
  }

  async #replace(): Promise<void> {
    this.#session = await refreshSession(this.#session);
    this.isShutOut = false;
    this.#schedule(Date.now() + LEAST_PAUSE_MS);
  }

  #refreshQuietly(): void {
    this.#schedule(Date.now() + RETRY_MS);
    this.#replace().catch((error: unknown) => {
      this.isShutOut ||= error instanceof CallwardError && REVOKED_OR_HALTED.includes(error.code);
    });
  }

  #schedule(notBefore = 0): void {
    clearTimeout(this.#timer);
    const { iat, exp } = timesOf(this.#session.securityToken);
    const isLast = exp >= Math.floor((this.#session.expiresAt?.getTime() ?? Infinity) / 1000);
    const at = Math.max(((iat + exp) / 2) * 1000, notBefore);
    this.#refreshAt = !isLast && at < exp * 1000 ? at : Infinity;
    if (this.#refreshAt !== Infinity) this.#timer = RefreshingToken.#wake(new WeakRef(this), at);
  }

  // The timer keeps neither the process nor a client that was dropped alive.
  static #wake(token: WeakRef<RefreshingToken>, at: number): NodeJS.Timeout {
    return setTimeout(
      () => {
        const alive = token.deref();
        if (alive) alive.#refreshQuietly();
      },
      Math.max(0, at - Date.now()),
    ).unref();
  }
}

/** A token that cannot be read is never refreshed: the gateway says what is wrong with it. */
function timesOf(token: string): Pick<Claims, 'iat' | 'exp'> {
  try {
    const { iat, exp } = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) as Claims;
    return { iat, exp };
  } catch {
    return { iat: 0, exp: 0 };
  }
}
