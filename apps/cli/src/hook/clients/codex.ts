import { asBlockReason, type Client } from '../client.ts';
import { beforeTool, claudeCode, readClaudeEvent } from './claude-code.ts';

export const codex: Client = {
  recognizes: (payload) => 'turn_id' in payload,
  read: readClaudeEvent,
  tools: {
    Bash: ['shell'],
    apply_patch: ['patch', { command: 'patch' }],
    view_image: ['read'],
    spawn_agent: ['agent', { message: 'prompt' }],
  },
  // Codex runs the call after an `ask`.
  canAsk: () => false,
  deny: claudeCode.deny,
  // It takes new input only with `allow`, which skips none of its prompts.
  proceed: ({ input }) => beforeTool({ permissionDecision: 'allow', updatedInput: input }),
  replace: (_, shown) => ({ decision: 'block', reason: asBlockReason(shown) }),
};
