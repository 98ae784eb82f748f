import type { ServerResponse } from 'node:http';
import { METHOD_NOT_FOUND } from '#mcp';
import { Cancellation, type Channel } from '../../connectors/index.ts';

/** A channel that only cancels the call when the caller disconnects. */
export function cancelOnClose(response: ServerResponse): Channel {
  const cancellation = new Cancellation();
  response.once('close', () => response.writableEnded || cancellation.cancel());
  return {
    client: { sessionId: '', acceptsRequests: true, capabilityFlags: 0 },
    cancellation,
    notify() {},
    request: () => Promise.resolve(METHOD_NOT_FOUND),
    saveRequestState() {},
  };
}
