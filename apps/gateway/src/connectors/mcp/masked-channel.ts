import type { JsonObject } from '#json';
import { METHOD_NOT_FOUND, type Reply, supportsRequest } from '#mcp';
import type { ClientChannel } from '../client-channel.ts';
import type { RequestListener } from './pending-requests.ts';
import type { Secrets } from '../credentials/secrets.ts';

/** Limits a server to the client requests that its config permits, and masks secrets in all that it sends. */
export class MaskedChannel implements RequestListener {
  readonly capabilityFlags: number;
  readonly logLevel;
  readonly acceptsRequests;
  readonly round;
  readonly cancellation;

  constructor(
    private readonly channel: ClientChannel,
    permitted: number,
    private readonly takesLogs: boolean,
    private readonly secrets: Secrets,
  ) {
    this.capabilityFlags = channel.client.capabilityFlags & permitted;
    this.logLevel = takesLogs ? channel.client.logLevel : undefined;
    this.acceptsRequests = channel.client.acceptsRequests;
    this.round = channel.round;
    this.cancellation = channel.cancellation;
  }

  notify(method: string, params: JsonObject): void {
    if (method === 'notifications/message' && !this.takesLogs) return;
    this.channel.notify(method, this.secrets.mask(params));
  }

  saveRequestState(state: string): void {
    this.channel.saveRequestState(state);
  }

  /** Whether the call may go on to another round. */
  mayContinue(): boolean {
    return !this.channel.precondition();
  }

  request(method: string, params: JsonObject): Promise<Reply> {
    if (!this.acceptsRequests || !supportsRequest(this.capabilityFlags, method))
      return Promise.resolve(METHOD_NOT_FOUND);
    return this.channel.request(method, this.secrets.mask(params));
  }
}
