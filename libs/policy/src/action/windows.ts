import type { Word } from 'unbash';
import { type Scope, spend } from './scope.ts';
import { variable } from './words.ts';

const WINDOWS_PATH = /^["']?(?:[a-z]:|\$env:\w+|%\w+%)\\/i;
const VARIABLE = /\$env:(\w+)|%(\w+)%|\$(\w+)/gi;
const SAME_AS: Partial<Record<string, string>> = {
  USERPROFILE: 'HOME',
  TEMP: 'TMPDIR',
  TMP: 'TMPDIR',
  CD: 'PWD',
};

/**
 * The words that cmd or PowerShell makes of one, where a POSIX shell would drop its backslashes. Undefined if it is
 * neither a Windows path nor an argument of a Windows program, or if it holds syntax that must be read.
 */
export function windowsWords({ text }: Word, ofWindowsProgram: boolean, scope: Scope): string[] | undefined {
  if (!(ofWindowsProgram || WINDOWS_PATH.test(text)) || /[(`{]|\$[[']/.test(text)) return undefined;
  // A brace ends a PowerShell block, and commas make a list.
  if (text === '}') return [];
  const items = ofWindowsProgram && !/\s/.test(text) ? text.split(',').filter(Boolean) : [text];
  // Quotes inside a word may be those of a script for another shell.
  if (!items.every((item) => /^(["']?)[^"']*\1$/.test(item))) return undefined;
  return items.map((item) =>
    item
      .replace(/["']/g, '')
      .replaceAll('\\', '/')
      .replace(VARIABLE, (_, environment?: string, percent?: string, own = '') => {
        const name = (environment ?? percent)?.toUpperCase() ?? String(own);
        const value = variable(SAME_AS[name] ?? name, scope);
        spend(scope, value.length);
        return value;
      }),
  );
}
