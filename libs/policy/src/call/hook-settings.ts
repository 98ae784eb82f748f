import type { Installation } from './call.ts';

/** Where coding agents and MCP clients keep their hooks and servers, below the home folder or a project. */
const CLIENT_SETTINGS = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.claude.json',
  '.mcp.json',
  '.codex/config.toml',
  '.codex/hooks.json',
  '.gemini/settings.json',
  '.cursor/hooks.json',
  '.cursor/mcp.json',
  '.copilot/hooks',
  '.copilot/mcp-config.json',
  '.github/hooks',
  '.vscode/mcp.json',
];
const DESKTOP_SETTINGS = ['Library/Application Support', '.config', 'AppData/Roaming'].map(
  (folder) => `${folder}/Claude/claude_desktop_config.json`,
);
const HOME = /^(?:\/root|(?:[a-z]:)?\/(?:home|Users)\/[^/]+)(?=\/|$)/i;

/** Adds the clients' settings in the home folder and in `projects`. On another machine, a project shows its home. */
export function withHookSettings(installation: Installation, ...projects: string[]): Installation {
  const folders = projects.map((folder) => folder.replaceAll('\\', '/').replace(/\/$/, ''));
  const home = installation.home ?? HOME.exec(folders[0] ?? '')?.[0];
  // The agent may have moved into a folder below the one that it was started in.
  const roots = new Set([home ?? '~', ...folders.flatMap(withParents)]);
  const hookSettings = [
    ...(installation.hookSettings ?? []),
    ...DESKTOP_SETTINGS.map((file) => `${home ?? '~'}/${file}`),
    ...[...roots].flatMap((root) => CLIENT_SETTINGS.map((file) => `${root}/${file}`)),
  ];
  return { ...installation, home, hookSettings: [...new Set(hookSettings)] };
}

const MAX_PARENTS = 4;

function withParents(folder: string): string[] {
  const segments = folder.split('/');
  const lengths = Array.from({ length: MAX_PARENTS + 1 }, (_, up) => segments.length - up);
  return lengths.filter((length) => length > 1).map((length) => segments.slice(0, length).join('/'));
}
