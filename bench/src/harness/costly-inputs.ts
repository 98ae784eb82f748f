import { fileURLToPath } from 'node:url';
import { type JsonObject, parseJson } from '#json';
import { PRESETS } from '#redaction';
import type { agentOf } from './agent.ts';
import { COSTLY_JSON, type JsonShape, members } from './costly-json.ts';
import { post, type Shot } from './load.ts';

/** Just under the default limits. */
const [RESULT_BYTES, REQUEST_BYTES, MODEL_REQUEST_BYTES] = [15_000_000, 4_000_000, 32_000_000];

export interface CostlyInput {
  title: string;
  bytes: number;
  shot(bytes: number): Shot;
}

/** The settings that the inputs below are sent under. `steady` is for the session beside them. */
export function costlyConfig(urls: { steady: string; costly: string; provider: string }) {
  const program = fileURLToPath(new URL('../programs/costly-upstream.js', import.meta.url));
  const denied = (tool: string, stage: string, path: string, n: number) => ({
    priority: n,
    stage,
    tool_name_glob: `stdio.${tool}`,
    args_match: { clauses: [{ path, op: 'regex', value: `(?i)drop\\s+table\\s+t${n}\\b` }] },
    verdict: 'deny',
  });
  const rules = [
    ...Array.from({ length: 9900 }, (_, n) => denied('ruled', 'mcp', '$', n)),
    ...Array.from({ length: 20 }, (_, n) => denied('screened', 'result', '$', n)),
    {
      priority: 0,
      stage: 'result',
      tool_name_glob: 'stdio.sanitized',
      verdict: 'sanitize',
      sanitize: { presets: PRESETS },
    },
    {
      priority: 0,
      stage: 'egress',
      tool_name_glob: 'stdio.guarded',
      verdict: 'deny',
      egress: { deny: ['*.example.net'] },
    },
  ];
  const guarded = {
    tool_pattern: 'stdio.guarded',
    path_allowlist: ['/workspace'],
    path_base: '/workspace',
    command_allowlist: ['ls'],
  };
  return {
    connectors: {
      steady: { url: urls.steady },
      stdio: {
        command: process.execPath,
        args: [program],
        tools: { presented: { present: { redact: ['ssn'] } } },
      },
      http: { url: urls.costly, headers: { authorization: 'Bearer secret-of-the-benchmark' } },
    },
    providers: { model: { api: 'openai', url: urls.provider, api_key: 'sk-of-the-benchmark' } },
    contexts: [{ name: 'agent', capabilities: [guarded, { tool_pattern: '*' }] }],
    policies: [{ name: 'many', is_default: true, rules }],
  };
}

export function costlyInputs(
  agent: ReturnType<typeof agentOf>,
  bearer: Record<string, string>,
): CostlyInput[] {
  // A refusal is an answer too, but these inputs are legal.
  const expected = '"status":"success"';
  const call = (name: string, args: JsonObject) => ({
    request: agent.sign('/v1/invoke', 'tools/call', { name, arguments: args }),
    expected,
  });
  const results = (title: string, tool: string, shapes: JsonShape[]) =>
    shapes.map((shape) => ({
      title: `${title}: ${shape}`,
      bytes: RESULT_BYTES,
      shot: (bytes: number) => call(tool, { shape, bytes }),
    }));
  const flood = (title: string, tool: string, args: JsonObject) => ({
    title: `flood: ${title}`,
    bytes: 2_000_000,
    shot: (bytes: number) => call(tool, { ...args, bytes }),
  });
  const argument = (title: string, tool: string, name: string, json: (bytes: number) => string) => ({
    title: `argument: ${title}`,
    bytes: REQUEST_BYTES,
    shot: (bytes: number) =>
      call(tool, { path: '/workspace', command: 'ls', [name]: parseJson(json(bytes)) }),
  });
  const relayed = (shape: JsonShape) => ({
    title: `model request: ${shape}`,
    bytes: MODEL_REQUEST_BYTES,
    shot: (bytes: number) => ({
      request: post(
        '/llm/model/chat/completions',
        `{"model":"m","messages":[],"metadata":${COSTLY_JSON[shape](bytes)}}`,
        bearer,
      ),
      expected: 'word',
    }),
  });
  const replied = (shape: JsonShape) => ({
    title: `model reply: ${shape}`,
    bytes: RESULT_BYTES,
    shot: (bytes: number) => ({
      request: post(
        `/llm/model/chat/completions?${new URLSearchParams({ shape, bytes: String(bytes) }).toString()}`,
        '{"model":"m","messages":[]}',
        bearer,
      ),
      expected: 'word',
    }),
  });
  const strings = (text: (n: number) => string) => (bytes: number) =>
    `[${members(bytes, (n) => `"${text(n)}"`)}]`;

  return [
    ...results('result', 'stdio.plain', [
      '0.0',
      '0.5',
      'distinct exact numbers',
      'small strings',
      'empty objects',
      'deep lists',
      'keys',
      'escapes',
    ]),
    ...results('result with a credential to mask', 'http.plain', ['0.0', 'keys', 'backslashes']),
    ...results('result under 20 rules', 'stdio.screened', ['small strings']),
    ...results('sanitized result', 'stdio.sanitized', ['small strings', 'addresses']),
    ...results('presented result', 'stdio.presented', ['rows']),
    flood('stray lines', 'stdio.plain', { stray: 'stray' }),
    flood('broken messages', 'stdio.plain', { stray: '{"jsonrpc":"2.0","id":0,' }),
    flood('progress over stdio', 'stdio.plain', { progress: true }),
    flood('progress over HTTP', 'http.plain', { progress: true }),
    flood('broken events over HTTP', 'http.plain', { stray: 'stray' }),
    ...(['0.0', 'empty objects', 'keys'] as const).map((shape) =>
      argument(shape, 'stdio.plain', 'data', COSTLY_JSON[shape]),
    ),
    argument('prose under 9,900 regex rules', 'stdio.ruled', 'data', COSTLY_JSON.prose),
    argument('small strings under 9,900 regex rules', 'stdio.ruled', 'data', COSTLY_JSON['small strings']),
    argument(
      'paths',
      'stdio.guarded',
      'paths',
      strings((n) => `/workspace/${n}`),
    ),
    argument(
      'URLs',
      'stdio.guarded',
      'urls',
      strings((n) => `https://example.org/${n}`),
    ),
    argument(
      'long shell lines',
      'stdio.guarded',
      'steps',
      (bytes) => `[${members(bytes, () => `{"command":"ls${' a'.repeat(16_000)}"}`)}]`,
    ),
    relayed('0.0'),
    relayed('empty objects'),
    replied('prose'),
    replied('empty objects'),
  ];
}
