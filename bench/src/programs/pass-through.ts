// A proxy that reads nothing, checks nothing and records nothing.
import { Agent, createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';

const { hostname, port } = new URL((JSON.parse(process.env['SETTINGS'] ?? '') as { url: string }).url);
const agent = new Agent({ keepAlive: true });

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const { method, url: path, headers } = request;
  const sent = forward({ agent, hostname, port, method, path, headers }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  );
  request.pipe(sent.on('error', () => response.destroy()));
});
server.listen(0, '127.0.0.1', () =>
  process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
process.on('disconnect', () => process.exit());
