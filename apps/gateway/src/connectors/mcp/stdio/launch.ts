import type { StdioServer } from '#config';
import type { Expand } from '../../credentials/credentials.ts';

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  user: string | undefined;
  confine: StdioServer['confine'];
}

export function launchOf({ command, args, env, cwd, user, confine }: StdioServer, expand: Expand): Launch {
  const words: string[] = [];
  for (const template of args) {
    // In `--token abc` the option names the value.
    const option = words.at(-1)?.match(/^--?[\w-]+$/)?.[0];
    words.push(expand(option ?? 'args', template));
  }
  const variables = Object.entries(env).map(([name, value]): [string, string] => [name, expand(name, value)]);
  return { command, args: words, env: Object.fromEntries(variables), cwd, user, confine };
}
