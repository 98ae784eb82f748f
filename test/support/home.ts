import { realpathSync } from 'node:fs';
import { tempFolder } from './folders.ts';

/** An empty home folder, and an environment in which `callward setup` can find no settings but those in it. */
export function scratchHome() {
  const folder = realpathSync(tempFolder());
  const moved = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'COPILOT_HOME', 'XDG_CONFIG_HOME'];
  return { folder, env: { HOME: folder, ...Object.fromEntries(moved.map((name) => [name, undefined])) } };
}
