import { connect } from 'node:net';

/** One prepared HTTP request, and a text that its answer must hold. */
export interface Shot {
  request: Buffer;
  expected: string;
}

export function post(path: string, body: string, headers: Record<string, string> = {}): Buffer {
  const lines = Object.entries({
    host: '127.0.0.1',
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
    ...headers,
  }).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`POST ${path} HTTP/1.1\r\n${lines.join('')}\r\n${body}`);
}

/**
 * Sends every shot once, over kept-alive connections with one request in flight on each, and answers the
 * latencies in milliseconds. It writes bytes that were prepared before, so it costs little beside what it measures.
 */
export async function fire(
  urls: string[],
  shots: Shot[],
  connections: number,
  perSecond = Infinity,
): Promise<Float64Array> {
  const latencies = new Float64Array(shots.length);
  const startedAt = performance.now();
  let next = 0;
  const caller = (url: URL) =>
    new Promise<void>((resolve, reject) => {
      const socket = connect({ host: url.hostname, port: Number(url.port), noDelay: true });
      let [at, sentAt, missing] = [0, 0, 0];
      let chunks: Buffer[] = [];
      const send = (): void => {
        const early = startedAt + (next * 1000) / perSecond - performance.now();
        if (early > 0) return void setTimeout(send, early);
        const shot = shots[(at = next++)];
        if (!shot) return void socket.end(resolve);
        [chunks, sentAt] = [[], performance.now()];
        socket.write(shot.request);
      };
      socket.on('connect', send).on('error', reject);
      socket.on('end', () => reject(new Error('the server hung up')));
      socket.setTimeout(30_000, () => socket.destroy(new Error('no answer in 30 s')));
      socket.on('data', (chunk: Buffer) => {
        missing = (chunks.push(chunk) === 1 ? lengthOf(chunk) : missing) - chunk.length;
        if (Number.isNaN(missing) ? !endsChunked(chunks) : missing > 0) return;
        latencies[at] = performance.now() - sentAt;
        const answer = chunks.length === 1 ? chunk : Buffer.concat(chunks);
        if (answer.toString('latin1', 9, 11) === '20' && answer.includes(shots[at]?.expected ?? '')) send();
        else socket.destroy(new Error(`a wrong answer: ${answer.toString('utf8', 0, 600)}`));
      });
    });
  await Promise.all(
    Array.from({ length: connections }, (_, n) => caller(new URL(urls[n % urls.length] ?? ''))),
  );
  return latencies.sort();
}

// No answer here holds these bytes: JSON has no bare line ends, and a line of an event stream has a name.
function endsChunked(chunks: Buffer[]): boolean {
  const end = '\r\n0\r\n\r\n';
  const tails = chunks.slice(-end.length).map((chunk) => chunk.subarray(-end.length).toString('latin1'));
  return tails.join('').endsWith(end);
}

/** NaN for a chunked answer. */
function lengthOf(start: Buffer): number {
  const headEnd = start.indexOf('\r\n\r\n') + 4;
  return headEnd + Number(/content-length: (\d+)/i.exec(start.toString('latin1', 0, headEnd))?.[1]);
}
