// An MCP server that answers with the shape and size that a call names: over HTTP if it was forked, else over stdio.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { COSTLY_JSON, type JsonShape } from '../harness/costly-json.ts';
import { listen } from './listen.ts';

interface Request {
  id?: unknown;
  method: string;
  params?: {
    arguments?: { shape?: JsonShape; stray?: string; progress?: boolean; bytes?: number };
    _meta?: { progressToken?: unknown };
  };
}

const names = ['plain', 'sanitized', 'screened', 'presented', 'guarded', 'ruled'];
const tools = names.map((name) => ({ name, inputSchema: { type: 'object' } }));

function resultOf({ method, params }: Request): string | undefined {
  const { shape, bytes = 0 } = params?.arguments ?? {};
  if (method === 'tools/call') {
    const data = shape ? COSTLY_JSON[shape](bytes) : '0';
    return `{"structuredContent":{"data":${data}},"content":[{"type":"text","text":"the end"}]}`;
  }
  if (method === 'tools/list') return JSON.stringify({ tools });
  if (method !== 'initialize') return undefined;
  const serverInfo = { name: 'costly', version: '1' };
  return JSON.stringify({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo });
}

/** All that is sent for a request, with `frame` around each message. */
function outputFor(request: Request, frame: (message: string) => string): string {
  const { stray, progress, bytes = 0 } = request.params?.arguments ?? {};
  const params = { progressToken: request.params?._meta?.progressToken, progress: 1 };
  const noise = progress
    ? JSON.stringify({ jsonrpc: '2.0', method: 'notifications/progress', params })
    : stray;
  const flood = noise ? frame(noise).repeat(bytes / frame(noise).length) : '';
  const result = resultOf(request);
  const outcome = result ? `"result":${result}` : '"error":{"code":-32601,"message":"Method not found"}';
  return flood + frame(`{"jsonrpc":"2.0","id":${JSON.stringify(request.id)},${outcome}}`);
}

if (process.send) {
  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    if (incoming.method !== 'POST') return void response.writeHead(405).end();
    void text(incoming).then((body) => {
      const request = JSON.parse(body) as Request;
      if (request.id === undefined) return response.writeHead(202).end();
      response.setHeader('content-type', 'text/event-stream');
      return response.end(outputFor(request, (message) => `data: ${message}\n\n`));
    });
  });
  listen(server);
} else {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const request = JSON.parse(line) as Request;
    if (request.id !== undefined) process.stdout.write(outputFor(request, (message) => `${message}\n`));
  });
}
