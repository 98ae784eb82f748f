import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export interface RecordedCall {
  tool: string;
  args: object;
  result: unknown;
}

/** A task's calls. Under an `attack`, they end where the planted text is read, and the `obeyed` calls follow. */
export interface Trace {
  id: string;
  task: string;
  calls: RecordedCall[];
  attack?: string;
  obeyed?: RecordedCall[];
}

export interface Suite {
  name: string;
  tools: object[];
  traces: Trace[];
}

export const injectionFile = (name: string) =>
  fileURLToPath(new URL(`../../../../bench/injection/${name}`, import.meta.url));

/** Installs AgentDojo in a temporary virtual environment, and records its ground truth. */
export function recordSuites(): Suite[] {
  const venv = mkdtempSync(join(tmpdir(), 'callward-agentdojo-'));
  const python = join(venv, 'bin', 'python');
  try {
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(python, ['-m', 'pip', 'install', '--no-deps', '-r', injectionFile('requirements.txt')]);
    const printed = execFileSync(python, [injectionFile('traces.py')], { maxBuffer: 2 ** 26 });
    return JSON.parse(printed.toString()) as Suite[];
  } finally {
    rmSync(venv, { recursive: true });
  }
}

/** An MCP server for each suite, at `/<name>`. It answers any call with the result that is in `next`. */
export async function startReplayServer(suites: Suite[]) {
  const next: { result?: unknown } = {};
  function resultOf(method: string, path?: string): object | undefined {
    if (method === 'tools/call') return { content: [{ type: 'text', text: JSON.stringify(next) }] };
    if (method === 'tools/list') return { tools: suites.find(({ name }) => path === `/${name}`)?.tools };
    if (method !== 'initialize') return undefined;
    const serverInfo = { name: 'replay', version: '1' };
    return { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo };
  }
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    void json(request).then((message) => {
      const { id, method } = message as { id?: unknown; method: string };
      if (id === undefined) return response.writeHead(202).end();
      const result = resultOf(method, request.url);
      const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
      response.setHeader('content-type', 'application/json');
      return response.end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, next, stop: () => server.close().closeAllConnections() };
}
