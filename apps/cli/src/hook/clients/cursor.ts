import { asText, type Client, isObject, lookUp } from '../client.ts';
import { CLAUDE_TOOLS } from './claude-code.ts';

const EVENTS = {
  beforeSubmitPrompt: 'prompt',
  preToolUse: 'call',
  beforeMCPExecution: 'call',
  postToolUse: 'result',
  postToolUseFailure: 'error',
} as const;
const MCP_PREFIX = 'MCP:';

export const cursor: Client = {
  recognizes: (payload) => 'cursor_version' in payload || 'conversation_id' in payload,
  read(payload, isOwn) {
    const {
      hook_event_name: name,
      tool_name: tool,
      mcp_server_name: server,
      workspace_roots: roots,
    } = payload;
    const isPrefixed = typeof tool === 'string' && tool.startsWith(MCP_PREFIX);
    const isMcp = isPrefixed || name === 'beforeMCPExecution';
    return {
      // An MCP call fires two events, and only the second names its server.
      kind: isOwn && isPrefixed && name === 'preToolUse' ? undefined : lookUp(EVENTS, name),
      conversation: payload['conversation_id'],
      cwd: payload['cwd'] || (Array.isArray(roots) ? roots[0] : undefined),
      tool: isPrefixed ? tool.slice(MCP_PREFIX.length) : tool,
      server: isMcp ? (typeof server === 'string' ? server : 'mcp') : undefined,
      input: payload['tool_input'],
      id: isMcp ? undefined : payload['tool_use_id'],
      result: payload['tool_output'] ?? payload['error_message'],
      durationMs: payload['duration'],
      // That second event takes no new input.
      isInputFixed: name === 'beforeMCPExecution',
      isResultFixed: !isMcp || name !== 'postToolUse',
    };
  },
  tools: {
    ...CLAUDE_TOOLS,
    Shell: ['shell', { working_directory: 'cwd' }],
    Delete: ['delete', { file_path: 'path' }],
    Grep: ['search', { file_path: 'path' }],
  },
  // `preToolUse` runs the call after an `ask`.
  canAsk: (payload) => payload['hook_event_name'] === 'beforeMCPExecution',
  deny: (reason) => ({ permission: 'deny', user_message: reason, agent_message: reason }),
  proceed: ({ input, question }) => ({
    permission: question && 'ask',
    user_message: question,
    updated_input: input,
  }),
  replace(_, shown) {
    const isWhole = 'cleaned' in shown && isObject(shown.cleaned);
    return {
      updated_mcp_tool_output: isWhole ? shown.cleaned : { content: [{ type: 'text', text: asText(shown) }] },
    };
  },
  warn: (_, note) => ({ additional_context: note }),
};
