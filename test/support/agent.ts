import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSession, signEnvelope } from '#client';
import { eventually } from './eventually.ts';
import { tempFolder } from './folders.ts';
import { stdioServer } from './mcp.ts';

/** One HTTP request: `{status, headers, text, body}`. A body that is not a string or bytes is sent as JSON. */
export async function http(method, url, { token, body, headers } = {}) {
  const response = await fetch(url, {
    method,
    body:
      body === undefined || typeof body === 'string' || body instanceof Uint8Array
        ? body
        : JSON.stringify(body),
    headers: {
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });
  const text = await response.text();
  return {
    status: response.status,
    headers: response.headers,
    text,
    body: text ? JSON.parse(text) : undefined,
  };
}

/** Posts an envelope. `code` is the error code, if it was refused, and `result` the tool's. */
export async function invoke(gatewayUrl, envelope) {
  const answer = await http('POST', `${gatewayUrl}/v1/invoke`, { body: envelope });
  return { ...answer, code: answer.body.error?.code, result: answer.body.payload?.result };
}

export function toolCall(name, args = {}) {
  return { jsonrpc: '2.0', id: crypto.randomUUID(), method: 'tools/call', params: { name, arguments: args } };
}

/** Opens a session. Its `call` answers as `invoke` does, refusals included. */
export async function openAgent({ gatewayUrl, adminToken }, options) {
  const session = await openSession({ url: gatewayUrl, token: adminToken }, options);
  const sign = (name, args, time) => signEnvelope(session, toolCall(name, args), time);
  return {
    ...session,
    sign,
    call: async (name, args, url = gatewayUrl) => invoke(url, await sign(name, args)),
  };
}

/** The stored events that pass the filters, oldest first, once there are at least `count`. */
export function storedEvents({ controlUrl, adminToken }, filters, count = 1) {
  const url = `${controlUrl}/api/workspace/firewall/events?${new URLSearchParams({ limit: 1000, ...filters })}`;
  return eventually(async () => {
    const { body } = await http('GET', url, { token: adminToken });
    expect(body.items.length).toBeGreaterThanOrEqual(count);
    return body.items.toReversed();
  });
}

/** A connector with the tools `echo`, `record`, `big` and `slow`. `ran()` lists the arguments that `record` got. */
export function recordingServer() {
  const log = join(tempFolder(), 'ran.jsonl');
  return {
    connector: stdioServer('sdk-server', '--log', log),
    ran: () =>
      existsSync(log)
        ? readFileSync(log, 'utf8')
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line))
        : [],
  };
}

/** A connector whose tools show what they were sent, and answer with any text they are given. */
export const mockServer = stdioServer('mock-server');
