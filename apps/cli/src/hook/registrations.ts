export const HOOK_CLIENTS = ['claude-code', 'codex', 'gemini', 'cursor', 'copilot'] as const;
export type HookClient = (typeof HOOK_CLIENTS)[number];

/** The hook answers within this time, even while it waits for a person. */
export const DEADLINE_SECONDS = 300;
/** Most clients run the tool when a hook times out, so their limit must never come first. */
const TIMEOUT_SECONDS = DEADLINE_SECONDS + 60;

/** What to merge into a client's settings: each entry is added to the list of its event. */
export interface Registration {
  version?: 1;
  hooks: Record<string, object[]>;
}

const on = (events: string[], entry: object) => Object.fromEntries(events.map((event) => [event, [entry]]));

/** An entry with no matcher fires for every tool. */
const nested = (command: string, options: object) => ({ hooks: [{ type: 'command', command, ...options }] });

const REGISTRATIONS: Record<HookClient, (command: string) => Registration> = {
  'claude-code': (command) => ({
    hooks: {
      ...on(['PreToolUse'], nested(command, { timeout: TIMEOUT_SECONDS, onFailure: 'block' })),
      ...on(
        ['PostToolUse', 'PostToolUseFailure', 'UserPromptSubmit', 'SessionStart'],
        nested(command, { timeout: TIMEOUT_SECONDS }),
      ),
    },
  }),
  codex: (command) => ({
    hooks: on(
      ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'SessionStart'],
      nested(command, { timeout: TIMEOUT_SECONDS }),
    ),
  }),
  gemini: (command) => ({
    hooks: on(
      ['BeforeTool', 'AfterTool', 'BeforeAgent', 'SessionStart'],
      nested(command, { name: 'callward', timeout: TIMEOUT_SECONDS * 1000 }),
    ),
  }),
  cursor: (command) => ({
    version: 1,
    hooks: {
      ...on(['preToolUse', 'beforeMCPExecution'], { command, timeout: TIMEOUT_SECONDS, failClosed: true }),
      ...on(['postToolUse', 'postToolUseFailure', 'beforeSubmitPrompt'], {
        command,
        timeout: TIMEOUT_SECONDS,
      }),
    },
  }),
  copilot: (command) => ({
    version: 1,
    hooks: on(['preToolUse', 'postToolUse', 'postToolUseFailure', 'userPromptSubmitted'], {
      type: 'command',
      bash: command,
      timeoutSec: TIMEOUT_SECONDS,
    }),
  }),
};

/** `command` is the whole shell line that runs `callward hook CLIENT`. */
export function registrationFor(client: HookClient, command: string): Registration {
  return REGISTRATIONS[client](command);
}

/** It holds a folder for each conversation, so it exists once the client's hook has fired. */
export function conversationsFolder(dataDir: string, client: HookClient): string {
  return `${dataDir}/conversations/${client}`;
}
