import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, isIPv6 } from 'node:net';
import { Failure, hasCode, messageOf, UsageError } from '../failure.ts';

export async function isPortFree(host: string, port: number): Promise<boolean> {
  const server = createServer((socket) => socket.destroy()).listen(port, host);
  try {
    await once(server, 'listening');
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE')) return false;
    throw new UsageError(`cannot listen on ${host}: ${messageOf(error)}`);
  }
  await once(server.close(), 'close');
  return true;
}

export async function assertPortFree(host: string, port: number, flag: string): Promise<void> {
  if (await isPortFree(host, port)) return;
  throw new Failure(
    `port ${port} on ${host} is in use: stop what listens there, or choose another with ${flag}`,
  );
}

/** Picks below the range that systems hand to outgoing connections, so the port is still free after a restart. */
export async function pickPort(host: string): Promise<number> {
  for (;;) {
    const port = randomInt(15_000, 32_000);
    if (await isPortFree(host, port)) return port;
  }
}

export const localAddress = (host: string) => (host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host);

/** The URL at which this machine reaches its own listener. */
export function localUrl(host: string, port: number): string {
  const address = localAddress(host);
  const scheme = process.env['CALLWARD_TLS_CERT_FILE'] ? 'https' : 'http';
  return `${scheme}://${isIPv6(address) ? `[${address}]` : address}:${port}`;
}

/** The ports that these URLs name. */
export function portsOf(...urls: (string | undefined)[]): number[] {
  return urls.map((url) => Number(URL.parse(url ?? '')?.port)).filter(Boolean);
}
