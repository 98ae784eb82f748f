import { asText, type Client, type HookEvent, isObject, type Payload, splitName } from '../client.ts';
import { CLAUDE_TOOLS, claudeCode, readClaudeEvent } from './claude-code.ts';

/** The CLI writes `server-tool`, and VS Code `mcp_server_tool`. The gateway corrects a split in the wrong place. */
const MCP_NAME = { cli: /^(.+)-(.+)$/s, editor: /^mcp_(.+?)_(.+)$/s };
const EDIT = { old_str: 'old_string', new_str: 'new_string' };
const FILE = { filePath: 'path' };

/** Copilot's CLI and VS Code, which read the same settings. */
export const copilot: Client = {
  recognizes: (payload) => 'timestamp' in payload && !('permission_mode' in payload),
  read(payload) {
    const event = 'hook_event_name' in payload ? readClaudeEvent(payload) : readCliEvent(payload);
    const result = payload['toolResult'] ?? payload['tool_result'];
    const name = payload['toolName'] ?? payload['tool_name'];
    const named = [event, splitName(name, MCP_NAME.editor), splitName(name, MCP_NAME.cli)];
    const { server, tool } = named.find((each) => each.server) ?? event;
    return {
      ...event,
      conversation: payload['sessionId'] ?? payload['session_id'],
      server,
      tool,
      result: isObject(result) ? (result['textResultForLlm'] ?? result['text_result_for_llm']) : event.result,
      // VS Code sends `tool_response`, and takes no other in its place.
      isResultFixed: !isObject(result),
    };
  },
  tools: {
    // For hooks in Claude Code's form, the CLI uses Claude Code's names for tools and its own for their arguments.
    ...CLAUDE_TOOLS,
    Write: ['write', { file_text: 'content' }],
    Read: ['read'],
    Edit: ['edit', EDIT],
    bash: ['shell'],
    powershell: ['shell'],
    write_bash: ['shell', { input: 'command' }],
    view: ['read'],
    create: ['write', { file_text: 'content' }],
    edit: ['edit', EDIT],
    apply_patch: ['patch', { input: 'patch' }],
    grep: ['search', { paths: 'path' }],
    rg: ['search', { paths: 'path' }],
    glob: ['list', { paths: 'path' }],
    web_fetch: ['fetch'],
    task: ['agent'],

    run_in_terminal: ['shell'],
    read_file: ['read', FILE],
    create_file: ['write', FILE],
    replace_string_in_file: ['edit', { ...FILE, oldString: 'old_string', newString: 'new_string' }],
    multi_replace_string_in_file: ['edit'],
    grep_search: ['search', { query: 'pattern', includePattern: 'glob' }],
    file_search: ['list', { query: 'pattern' }],
    list_dir: ['list'],
    fetch_webpage: ['fetch'],
  },
  canAsk: () => true,
  deny: (reason) => ({
    permissionDecision: 'deny',
    permissionDecisionReason: reason,
    ...claudeCode.deny(reason),
  }),
  proceed: (changes) => ({
    permissionDecision: changes.question && 'ask',
    permissionDecisionReason: changes.question,
    modifiedArgs: changes.input,
    ...claudeCode.proceed(changes),
  }),
  replace: (_, shown) => ({ modifiedResult: { resultType: 'success', textResultForLlm: asText(shown) } }),
  warn: (payload, note) => ({ additionalContext: note, ...claudeCode.warn(payload, note) }),
};

/** These payloads do not name their event. */
function readCliEvent(payload: Payload): HookEvent {
  const { cwd, toolName: tool, toolArgs: input, error } = payload;
  const ofTool = 'toolResult' in payload ? 'result' : 'error' in payload ? 'error' : 'call';
  const kind = 'prompt' in payload && tool === undefined ? 'prompt' : ofTool;
  return { kind, conversation: payload['sessionId'], cwd, tool, input, result: error };
}
