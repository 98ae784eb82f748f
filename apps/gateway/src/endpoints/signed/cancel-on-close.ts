import type { ServerResponse } from 'node:http';
import { Cancellation, type Channel } from '../../connectors/index.ts';
import { METHOD_NOT_FOUND } from '../../connectors/mcp/protocol.ts';

/** A channel that carries nothing but the caller's hanging up, for a caller that means it as a cancellation. */
export function cancelOnClose(response: ServerResponse): Channel {
  const cancellation = new Cancellation();
  response.once('close', () => response.writableEnded || cancellation.cancel());
  return {
    client: { owner: '', takesRequests: true, abilities: 0 },
    cancellation,
    tell() {},
    ask: () => Promise.resolve(METHOD_NOT_FOUND),
    keepState() {},
  };
}
