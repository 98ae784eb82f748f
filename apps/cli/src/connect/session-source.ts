import type { AgentSession } from '#client';
import type { Refusal } from '#refusal';
import { Failure } from '../failure.ts';

/** Where `connect` gets the session that it signs with. */
export interface SessionSource {
  current(): Promise<AgentSession | Refusal>;
  close(): Promise<void>;
}

/** Certainly nothing was sent, and it may work in a moment. */
export class NotRunning extends Failure {}
