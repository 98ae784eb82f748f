import type { IncomingMessage } from 'node:http';
import type { Config } from '#config';
import { invalidRequest, type RpcError } from './rpc-error.ts';

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i;
const LOOPBACK_ADDRESS = /^(?:(?:::ffff:)?127\.|::1$)/;

const FOREIGN_HOST = invalidRequest('This Host is not allowed. Add it to mcp.allowed_hosts.', 403);
const FOREIGN_ORIGIN = invalidRequest('This Origin is not allowed. Add it to mcp.allowed_origins.', 403);

/** Refuses requests from foreign web pages, including those that use DNS rebinding. */
export function checkOrigin(
  { headers: { host = '', origin }, socket }: IncomingMessage,
  { allowed_hosts: hosts, allowed_origins: origins }: Config['mcp'],
): RpcError | undefined {
  const local = LOOPBACK_HOST.test(host);
  if (!local && !hosts.includes(host.replace(/:\d+$/, '').toLowerCase())) {
    // On other addresses, only the operator knows the gateway's names.
    if (hosts.length > 0 || LOOPBACK_ADDRESS.test(socket.localAddress ?? '')) return FOREIGN_HOST;
  }
  if (origin === undefined || origins.includes(origin)) return undefined;
  return local && LOOPBACK_HOST.test(URL.parse(origin)?.host ?? '') ? undefined : FOREIGN_ORIGIN;
}
