import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { followCertificate, tlsOptions } from '../tls.ts';
import { log } from '../log.ts';
import type { RunningService } from '../service.ts';
import { render, type Snapshot } from './registry.ts';

interface Watched extends Pick<RunningService, 'notReadyReason'> {
  /** One for each process of the service. */
  snapshots(): Promise<Snapshot[]>;
}

type Answer = [status: number, type: string, body: string];

const json = (status: number, body: object): Answer => [status, 'application/json', JSON.stringify(body)];

/** Serves `/metrics`, `/healthz` and `/readyz` for as long as the process lives, and answers with its port. */
export async function serveMetrics(host: string, port: number, watched: Watched): Promise<number> {
  const listener: RequestListener = (request, response) => {
    void answer(request, watched)
      .catch((err: unknown) => {
        log.error({ err }, 'could not answer on the metrics port');
        return json(500, { status: 'failed' });
      })
      .then(([status, type, body]) => response.writeHead(status, { 'content-type': type }).end(body));
  };
  const tls = tlsOptions();
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await once(server.listen(port, host).unref(), 'listening');
  followCertificate(server);
  return (server.address() as AddressInfo).port;
}

async function answer({ url = '' }: IncomingMessage, watched: Watched): Promise<Answer> {
  switch (url.split('?', 1)[0]) {
    case '/metrics':
      return [200, 'text/plain; version=0.0.4; charset=utf-8', await render(await watched.snapshots())];
    case '/healthz':
      return json(200, { status: 'ok' });
    case '/readyz': {
      const reason = await watched.notReadyReason();
      return reason ? json(503, { status: 'unavailable', reason }) : json(200, { status: 'ok' });
    }
    default:
      return json(404, { status: 'not_found', reason: 'this port has /metrics, /healthz and /readyz' });
  }
}
