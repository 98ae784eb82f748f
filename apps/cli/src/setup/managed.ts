import { dirname } from 'node:path';
import { HOOK_CLIENTS, type HookClient, type Registration, registrationFor } from '../hook/registrations.ts';
import { printToml } from '../init/toml-text.ts';
import { callwardBin } from '../installation.ts';
import { hookCommand } from './hook-edits.ts';

const json = (settings: object) => JSON.stringify(settings, null, 2);
const SUPPORT = '/Library/Application Support';

/** For each client, the file that only an administrator can write, and what it must hold. */
const MANAGED: Record<
  HookClient,
  { linux: string; macos: string; print(registration: Registration): string }
> = {
  'claude-code': {
    linux: '/etc/claude-code/managed-settings.json',
    macos: `${SUPPORT}/ClaudeCode/managed-settings.json`,
    print: (registration) => json({ allowManagedHooksOnly: true, ...registration }),
  },
  codex: {
    linux: '/etc/codex/requirements.toml',
    macos: '/etc/codex/requirements.toml',
    print: ({ hooks }) =>
      [
        'allow_managed_hooks_only = true\n\n[features]\nhooks = true\n\n[hooks]',
        ...Object.entries({ managed_dir: dirname(callwardBin), ...hooks }).map(
          ([key, value]) => `${key} = ${printToml(value)}`,
        ),
      ].join('\n'),
  },
  gemini: {
    linux: '/etc/gemini-cli/settings.json',
    macos: `${SUPPORT}/GeminiCli/settings.json`,
    print: (registration) => json({ hooksConfig: { enabled: true }, ...registration }),
  },
  cursor: { linux: '/etc/cursor/hooks.json', macos: `${SUPPORT}/Cursor/hooks.json`, print: json },
  copilot: {
    linux: '/etc/github-copilot/policy.d/callward.json',
    macos: '/etc/github-copilot/policy.d/callward.json',
    print: json,
  },
};

export const managedFile = (client: HookClient) =>
  MANAGED[client][process.platform === 'darwin' ? 'macos' : 'linux'];

/** Without a data folder, the hook finds each user's own. */
export function managedSettings(dataDir?: string): string {
  return HOOK_CLIENTS.map((client) => {
    const registration = registrationFor(client, hookCommand(client, dataDir));
    return `# ${managedFile(client)}\n${MANAGED[client].print(registration)}`;
  }).join('\n\n');
}
