import {
  type Builtin,
  type Client,
  type HookEvent,
  isObject,
  lookUp,
  type Payload,
  splitName,
} from '../client.ts';

const EVENTS = {
  UserPromptSubmit: 'prompt',
  PreToolUse: 'call',
  PostToolUse: 'result',
  PostToolUseFailure: 'error',
} as const;

const FILE = { file_path: 'path' };

export const CLAUDE_TOOLS: Record<string, Builtin> = {
  Bash: ['shell'],
  PowerShell: ['shell'],
  Monitor: ['shell'],
  Read: ['read', FILE],
  Write: ['write', FILE],
  Edit: ['edit', FILE],
  MultiEdit: ['edit', FILE],
  NotebookEdit: ['edit', { notebook_path: 'path', new_source: 'new_string' }],
  Grep: ['search'],
  Glob: ['list'],
  WebFetch: ['fetch'],
  WebSearch: ['web_search'],
  Agent: ['agent'],
  Task: ['agent'],
};

/** In the other modes, the user has said that they want no prompts. */
const ASKING_MODES = new Set<unknown>(['default', 'acceptEdits', 'plan', 'auto']);
/** Fields that say what kind of output it is. Claude Code ignores a replacement that does not fit its schema. */
const KIND_FIELD = /type|mode|status|kind|operation/i;

/** Claude Code's form of payload, which Codex and Copilot have taken up too. */
export function readClaudeEvent(payload: Payload): HookEvent {
  return {
    kind: lookUp(EVENTS, payload['hook_event_name']),
    conversation: payload['session_id'],
    cwd: payload['cwd'],
    ...splitName(payload['tool_name'], /^mcp__(.+?)__(.+)$/s),
    input: payload['tool_input'],
    id: payload['tool_use_id'],
    result: payload['tool_response'] ?? payload['error'],
    durationMs: payload['duration_ms'],
  };
}

export const beforeTool = (fields: object) => ({
  hookSpecificOutput: { hookEventName: 'PreToolUse', ...fields },
});

export const claudeCode: Required<Client> = {
  recognizes: (payload) => 'prompt_id' in payload,
  read(payload) {
    const event = readClaudeEvent(payload);
    return event.kind === 'result'
      ? { ...event, result: seenByModel(event) }
      : { ...event, isResultFixed: true };
  },
  tools: CLAUDE_TOOLS,
  canAsk: (payload) => ASKING_MODES.has(payload['permission_mode']),
  deny: (reason) => beforeTool({ permissionDecision: 'deny', permissionDecisionReason: reason }),
  proceed: ({ input, question }) =>
    beforeTool({
      permissionDecision: question && 'ask',
      permissionDecisionReason: question,
      updatedInput: input,
    }),
  replace(event, shown) {
    const output = 'cleaned' in shown ? shown.cleaned : emptied(event.result, shown.withheld);
    const blocks =
      'cleaned' in shown ? isObject(output) && output['content'] : [{ type: 'text', text: shown.withheld }];
    const updatedToolOutput = event.server && Array.isArray(blocks) ? blocks : output;
    return {
      ...('withheld' in shown && { decision: 'block', reason: shown.withheld }),
      hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput },
    };
  },
  warn: (payload, note) => ({
    systemMessage: note,
    hookSpecificOutput: { hookEventName: payload['hook_event_name'], additionalContext: note },
  }),
};

function seenByModel({ server, tool, result }: HookEvent): unknown {
  if (server) return Array.isArray(result) ? { content: result } : result;
  // An edit's response holds the whole file, while the model is told only that it worked.
  if (tool === 'Edit' || tool === 'Write') return undefined;
  const isBinary =
    tool === 'Read' && isObject(result) && isObject(result['file']) && 'base64' in result['file'];
  return isBinary ? undefined : result;
}

/** The same shape, with `notice` in place of each text. */
function emptied(value: unknown, notice: string): unknown {
  if (typeof value === 'string') return value && notice;
  if (Array.isArray(value)) return [];
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      typeof item === 'string' && KIND_FIELD.test(key) ? item : emptied(item, notice),
    ]),
  );
}
