// A model's provider that does as little as one can. With ?endless a stream never ends, and with ?shape a reply is costly.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { COSTLY_JSON, type JsonShape } from '../harness/costly-json.ts';

const usage = { prompt_tokens: 100, completion_tokens: 50 };
const event = (fields: object) => `data: ${JSON.stringify({ id: 'chatcmpl-1', model: 'm', ...fields })}\n\n`;
const word = event({ choices: [{ index: 0, delta: { content: 'word ' }, finish_reason: null }] });
const ending = `${event({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] })}${event({ choices: [], usage })}data: [DONE]\n\n`;
const message = { role: 'assistant', content: 'word '.repeat(50) };
const whole = JSON.stringify({
  id: 'chatcmpl-1',
  choices: [{ index: 0, message, finish_reason: 'stop' }],
  usage,
});

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  request.resume().on('end', () => {
    const streams = request.headers.accept === 'text/event-stream';
    response.setHeader('content-type', streams ? 'text/event-stream' : 'application/json');
    if (request.url?.includes('?shape')) {
      const query = new URLSearchParams(request.url.split('?')[1]);
      const data = COSTLY_JSON[query.get('shape') as JsonShape](Number(query.get('bytes')));
      return void response.end(`{"metadata":${data},${whole.slice(1)}`);
    }
    if (!streams) return void response.end(whole);
    response.write(word.repeat(50));
    if (!request.url?.endsWith('?endless')) return void response.end(ending);
    const writing = setInterval(() => response.write(word), 100);
    response.on('close', () => clearInterval(writing));
  });
});
server.listen({ port: 0, host: '127.0.0.1', backlog: 2048 }, () =>
  process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
process.on('disconnect', () => process.exit());
