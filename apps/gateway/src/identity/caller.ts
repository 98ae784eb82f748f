import type { EventFields, NamedSession } from '#events';
import { Refusal } from '#seal';
import type { GatewayView, Session } from '../state/gateway-view.ts';

/** An agent that has proved who it is. */
export interface Caller {
  session: Session;
  /** What the events of this request say of the caller and of its proof. */
  evidence: Pick<EventFields, 'door' | 'jti' | 'signature' | 'timestamp' | 'payload_digest'>;
  /** The request runs only if nothing was yet recorded under this id. */
  onceId: string;
  /** In Unix milliseconds: the soonest that this request could have been accepted before. */
  validFrom: number;
  /** In Unix milliseconds. Later than this, NATS may have forgotten `onceId`. */
  dispatchBy: number;
}

/** A refusal from the checks of identity, with the session that its token names, if that token is ours. */
export class Rejection {
  constructor(
    readonly refusal: Refusal,
    readonly session?: NamedSession,
    readonly evidence?: Caller['evidence'],
  ) {}
}

const NOT_FOUND = new Refusal(
  'SESSION_NOT_FOUND',
  'The session does not exist, or was ended. Open a new one.',
);
const EXPIRED = new Refusal('SESSION_INACTIVE', 'The session has expired. Open a new one.');
const HALTED = new Refusal('SESSION_INACTIVE', 'This session is halted. Stop, and tell your user.');

export function liveSession(
  view: GatewayView,
  workspace: string,
  id: string,
  now: number,
): Session | Refusal {
  const session = view.session(workspace, id);
  if (!session) return NOT_FOUND;
  if (view.halts.hasSession(session)) return HALTED;
  return now < session.expires_at ? session : EXPIRED;
}
