import { createParser } from 'eventsource-parser';

const MODERN = '2026-07-28';

/**
 * One request to an MCP endpoint, resolved when its headers arrive. `messages` fills as the answer is read, whether it
 * is JSON or a stream; `ended` gives the last of them, and `leave` hangs up.
 */
export async function mcpRequest(url, { method = 'POST', token, headers, body }) {
  const leaving = new AbortController();
  const response = await fetch(url, {
    method,
    signal: leaving.signal,
    body: typeof body === 'object' ? JSON.stringify(body) : body,
    headers: {
      accept: 'application/json, text/event-stream',
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });
  const answer = { status: response.status, headers: response.headers, messages: [], text: '' };
  const streamed = response.headers.get('content-type') === 'text/event-stream';
  const parser = createParser({ onEvent: ({ data }) => answer.messages.push(JSON.parse(data)) });
  const read = async () => {
    for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      answer.text += text;
      if (streamed) parser.feed(text);
    }
    if (!streamed && answer.text) answer.messages.push(JSON.parse(answer.text));
  };
  const ended = read()
    .catch((error) => {
      if (!leaving.signal.aborted) throw error;
    })
    .then(() => answer.messages.at(-1));
  return Object.assign(answer, { ended, leave: () => leaving.abort() });
}

/**
 * A plain client of either era that takes the given URLs in turn. `start` answers as `mcpRequest` does; `request`
 * and `call` wait for the end, and add the `result` or `error`.
 */
export async function mcpClient(urls, token, { modern = false, capabilities = {} } = {}) {
  let [turn, lastId] = [0, 0];
  const session = modern ? { 'mcp-protocol-version': MODERN } : {};
  const http = (options) =>
    mcpRequest(urls[turn++ % urls.length], {
      token,
      ...options,
      headers: { ...session, ...options.headers },
    });
  const send = (message, headers) => http({ body: { jsonrpc: '2.0', ...message }, headers });
  const start = (method, params = {}, { id = ++lastId, headers } = {}) => {
    if (!modern) return send({ id, method, params }, headers);
    const meta = {
      'io.modelcontextprotocol/protocolVersion': MODERN,
      'io.modelcontextprotocol/clientCapabilities': capabilities,
      ...params['_meta'],
    };
    const name = params.name ?? params.uri;
    const mirrored = { 'mcp-method': method, ...(name && { 'mcp-name': name }), ...headers };
    return send({ id, method, params: { ...params, _meta: meta } }, mirrored);
  };
  const request = async (...args) => {
    const answer = await start(...args);
    const { result, error } = (await answer.ended) ?? {};
    return { ...answer, result, error, code: result?.['_meta']?.['callward/error']?.code ?? error?.code };
  };
  const call = (name, args = {}, rest = {}) => request('tools/call', { name, arguments: args, ...rest });

  const clientInfo = { name: 'test', version: '1' };
  const opened = await (modern
    ? request('server/discover')
    : request('initialize', { protocolVersion: '2025-11-25', capabilities, clientInfo }));
  if (!modern) {
    session['mcp-session-id'] = opened.headers.get('mcp-session-id');
    session['mcp-protocol-version'] = '2025-11-25';
  }
  return { http, send, start, request, call, session, server: opened.result };
}
