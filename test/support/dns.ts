import { createSocket } from 'node:dgram';
import { once } from 'node:events';

/** A name server on loopback that knows these IPv4 addresses. `asked` lists the names that it was asked about. */
export async function startDns(addresses) {
  const asked = [];
  const socket = createSocket('udp4').on('message', (query, sender) => {
    const labels = [];
    let at = 12;
    for (; query[at] > 0; at += query[at] + 1)
      labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
    const name = labels.join('.').toLowerCase();
    asked.push(name);
    const address = query.readUInt16BE(at + 1) === 1 ? addresses[name] : undefined;
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, address ? 1 : 0, 0, 0, 0, 0];
    const record = address ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...address.split('.').map(Number)] : [];
    socket.send(
      Buffer.from([...header, ...query.subarray(12, at + 5), ...record]),
      sender.port,
      sender.address,
    );
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  return {
    env: { CALLWARD_DNS_SERVERS: `127.0.0.1:${socket.address().port}` },
    asked,
    stop: () => socket.close(),
  };
}
