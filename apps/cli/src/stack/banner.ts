import { shellWord } from '../operator/terminal.ts';
import { adminKeyFile, defaultDataDir } from './data-dir.ts';
import type { Stack } from './stack.ts';

/** Where the stack listens and what to try next. It says where the admin key is, never what it is. */
export function banner(
  stack: Omit<Stack, 'reload' | 'stop'>,
  { keyFromEnvironment, link, detached }: { keyFromEnvironment: boolean; link: string; detached?: boolean },
): string {
  const keyFile = adminKeyFile(stack.dataDir);
  const key = keyFromEnvironment ? '$CALLWARD_ADMIN_TOKEN' : `$(cat ${shellWord(keyFile)})`;
  // In a checkout, the command is not on the PATH.
  const callward = process.env['npm_lifecycle_event'] === 'start' ? 'node bin/callward.js' : 'callward';
  const dataDir = stack.dataDir === defaultDataDir() ? '' : ` --data-dir ${shellWord(stack.dataDir)}`;
  return `
Callward is ready.

  Gateway       ${stack.gatewayUrl}
  Operator API  ${stack.controlUrl}
  Config        ${stack.configFile ?? 'none'}
  Data          ${stack.dataDir}
  Admin key     in ${keyFromEnvironment ? 'CALLWARD_ADMIN_TOKEN' : keyFile}

Sign in to the console with this link. It works once, within 10 minutes; for another, run: ${callward} console${dataDir}

  ${link}

Try next${detached ? '' : ', in another terminal'}:

  ${callward} demo
  ${callward} events${dataDir}
  curl -H "Authorization: Bearer ${key}" ${stack.controlUrl}/api/workspace/firewall/events

${detached ? `To stop it, run: ${callward} down${dataDir}` : 'Ctrl-C stops everything.'}`;
}
