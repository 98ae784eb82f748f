import type { JsonObject } from '#json';
import { mayAsk } from './mcp/abilities.ts';
import type { ClientChannel } from './client-channel.ts';
import { METHOD_NOT_FOUND } from './mcp/protocol.ts';
import type { RequestListener } from './mcp/pending-requests.ts';
import type { Secrets } from './credentials/secrets.ts';
import type { Reply } from './mcp/transport.ts';

/** An audience as a server meets it: asked only what the connector permits, and never told the connector's secrets. */
export class MaskedChannel implements RequestListener {
  readonly abilities: number;
  readonly logLevel;
  readonly takesRequests;
  readonly round;
  readonly cancellation;

  constructor(
    private readonly clientChannel: ClientChannel,
    permitted: number,
    private readonly takesLogs: boolean,
    private readonly secrets: Secrets,
  ) {
    this.abilities = clientChannel.client.abilities & permitted;
    this.logLevel = takesLogs ? clientChannel.client.logLevel : undefined;
    this.takesRequests = clientChannel.client.takesRequests;
    this.round = clientChannel.round;
    this.cancellation = clientChannel.cancellation;
  }

  tell(method: string, params: JsonObject): void {
    if (method === 'notifications/message' && !this.takesLogs) return;
    this.clientChannel.tell(method, this.secrets.mask(params));
  }

  keepState(state: string): void {
    this.clientChannel.keepState(state);
  }

  /** Whether the call may go on to another round. */
  mayGoOn(): boolean {
    return !this.clientChannel.precondition();
  }

  ask(method: string, params: JsonObject): Promise<Reply> {
    if (!this.takesRequests || !mayAsk(this.abilities, method)) return Promise.resolve(METHOD_NOT_FOUND);
    return this.clientChannel.ask(method, this.secrets.mask(params));
  }
}
