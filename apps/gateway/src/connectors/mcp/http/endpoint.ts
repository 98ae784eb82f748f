import type { HttpServer } from '#config';
import type { Expand } from '../../credentials/credentials.ts';

export interface Endpoint {
  origin: string;
  path: string;
  /** A flat list: name, value, name, value. */
  headers: string[];
}

export function endpointOf(server: HttpServer, expand: Expand): Endpoint {
  const url = new URL(expand('url', server.url));
  const own = Object.entries(server.headers).flatMap(([name, value]) => [name, expand(name, value)]);
  return {
    origin: url.origin,
    path: url.pathname + url.search,
    headers: ['content-type', 'application/json', 'accept', 'application/json, text/event-stream', ...own],
  };
}
