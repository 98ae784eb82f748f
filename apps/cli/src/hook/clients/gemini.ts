import { asBlockReason, type Client, isObject, lookUp } from '../client.ts';

const EVENTS = { BeforeAgent: 'prompt', BeforeTool: 'call', AfterTool: 'result' } as const;
const FILE = { file_path: 'path' };
const FOLDER = { dir_path: 'path' };

export const gemini: Client = {
  recognizes: (payload) => lookUp(EVENTS, payload['hook_event_name']) !== undefined,
  read({ hook_event_name, session_id, cwd, tool_name, tool_input, tool_response, mcp_context }) {
    const { llmContent, error } = isObject(tool_response) ? tool_response : {};
    const { server_name: server, tool_name: tool = tool_name } = isObject(mcp_context) ? mcp_context : {};
    // The other parts are images and the like.
    const texts = [llmContent].flat().map((part) => (isObject(part) ? part['text'] : part));
    return {
      kind: error ? 'error' : lookUp(EVENTS, hook_event_name),
      conversation: session_id,
      cwd,
      tool,
      server: typeof server === 'string' ? server : undefined,
      input: tool_input,
      result: texts.filter((text) => typeof text === 'string').join('\n'),
    };
  },
  tools: {
    run_shell_command: ['shell', { dir_path: 'cwd' }],
    read_file: ['read', FILE],
    read_many_files: ['read', { include: 'path' }],
    write_file: ['write', FILE],
    replace: ['edit', FILE],
    grep_search: ['search', { ...FOLDER, include_pattern: 'glob' }],
    glob: ['list', FOLDER],
    list_directory: ['list', FOLDER],
    web_fetch: ['fetch'],
    google_web_search: ['web_search'],
    invoke_agent: ['agent'],
  },
  // With `--prompt` it waits for ever after an `ask`, and its payload does not say whether anyone is there.
  canAsk: () => false,
  deny: (reason) => ({ decision: 'deny', reason }),
  proceed: ({ input }) => ({ hookSpecificOutput: { hookEventName: 'BeforeTool', tool_input: input } }),
  replace: (_, shown) => ({ decision: 'deny', reason: asBlockReason(shown) }),
};
