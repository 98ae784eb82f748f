import { CLIENTS, senderOf } from '../../../apps/cli/src/hook/clients/index.ts';
import { readToolCall } from '../../../apps/cli/src/hook/tool-call.ts';

function callOf(name, tool_name, tool_input, more) {
  const client = CLIENTS[name];
  return readToolCall(client, client.read({ hook_event_name: 'any', tool_name, tool_input, ...more }, true));
}

const EDIT = { path: 'a', old_string: 'x', new_string: 'y' };
const PATCH = '*** Begin Patch';
const [A, B] = ['https://a.example/', 'http://b.example'];

test.each([
  ['claude-code', 'Edit', { file_path: 'a', old_string: 'x', new_string: 'y' }, 'builtin.edit', EDIT],
  [
    'claude-code',
    'Read',
    { file_path: 'a', path: 'decoy' },
    'builtin.read',
    { path: 'a', file_path: 'decoy' },
  ],
  ['claude-code', 'WebFetch', { url: A, prompt: B }, 'builtin.fetch', { url: A, prompt: B }],
  ['claude-code', 'mcp__crm__a__b', { file_path: 'a' }, 'mcp__crm__a__b', { file_path: 'a' }],
  ['claude-code', 'constructor', null, 'builtin.constructor', {}],
  ['codex', 'apply_patch', { command: PATCH }, 'builtin.patch', { patch: PATCH }],
  [
    'gemini',
    'run_shell_command',
    { command: 'ls', dir_path: 'a' },
    'builtin.shell',
    { command: 'ls', cwd: 'a' },
  ],
  ['gemini', 'grep_search', { pattern: 'x', dir_path: 'a' }, 'builtin.search', { pattern: 'x', path: 'a' }],
  [
    'gemini',
    'web_fetch',
    { prompt: `${A} and\n${B}` },
    'builtin.fetch',
    { prompt: `${A} and\n${B}`, url: A, urls: [A, B] },
  ],
  [
    'cursor',
    'Shell',
    { command: 'ls', working_directory: '/a' },
    'builtin.shell',
    { command: 'ls', cwd: '/a' },
  ],
  ['cursor', 'Delete', { file_path: 'a' }, 'builtin.delete', { path: 'a' }],
  ['copilot', 'edit', { path: 'a', old_str: 'x', new_str: 'y' }, 'builtin.edit', EDIT],
  ['copilot', 'create', '{"path":"a","file_text":"x"}', 'builtin.write', { path: 'a', content: 'x' }],
  ['copilot', 'apply_patch', PATCH, 'builtin.patch', { patch: PATCH }],
  [
    'copilot',
    'replace_string_in_file',
    { filePath: 'a', oldString: 'x', newString: 'y' },
    'builtin.edit',
    EDIT,
  ],
  ['copilot', 'fetch_webpage', { urls: [A] }, 'builtin.fetch', { url: A, urls: [A] }],
  ['copilot', 'my-crm-find_all', {}, 'mcp__my-crm__find_all', {}],
  ['copilot', 'mcp_crm_find_all', {}, 'mcp__crm__find_all', {}],
])(
  "%s's %s has the common names, and is left as it is unless cleaned, case %#",
  (client, tool, input, name, args) => {
    const call = callOf(client, tool, input);
    expect([call.name, call.args]).toEqual([name, args]);
    expect(call.cleanedInput(structuredClone(call.args))).toBeUndefined();
  },
);

test('arguments that the hook added are not sent back to the client', () => {
  const call = callOf('gemini', 'web_fetch', { prompt: A });
  expect(call.cleanedInput({ prompt: B, url: B, urls: [B] })).toEqual({ prompt: B });
});

test.each([
  ['claude-code', { hook_event_name: 'PreToolUse', permission_mode: 'default' }],
  ['claude-code', { prompt_id: 'p', turn_id: 't', timestamp: 1 }],
  ['codex', { hook_event_name: 'PreToolUse', turn_id: 't' }],
  ['gemini', { hook_event_name: 'BeforeTool', timestamp: '' }],
  ['cursor', { hook_event_name: 'preToolUse', conversation_id: 'c' }],
  ['copilot', { hook_event_name: 'PreToolUse', timestamp: '' }],
])("a payload of %s is recognized by a hook in Claude Code's settings", (client, payload) => {
  expect(senderOf(payload, 'claude-code')).toBe(client);
});
