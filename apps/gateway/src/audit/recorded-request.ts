import type { EventFields } from '#events';
import type { Json } from '#json';
import type { Session } from '../state/gateway-view.ts';

/** What the audit trail needs to know of a request. */
export interface RecordedRequest {
  session: Session;
  /** What the events of this request say of the caller and of its proof. For a bearer, the endpoint sets the digest. */
  evidence: Pick<EventFields, 'door' | 'jti' | 'signature' | 'timestamp' | 'payload_digest'>;
  /** What the digest is of, for `audit.payloads`: JSON in its canonical form, or bytes as they are. */
  payload?: Json | Buffer;
  /** The request runs only if nothing was yet recorded under this id. A bearer has none. */
  onceId?: string;
  /** In Unix milliseconds: the soonest that this request could have been accepted before. */
  validFrom: number;
}
