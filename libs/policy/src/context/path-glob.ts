import { compileRe2, type Pattern } from '../pattern.ts';
import { Fault } from '../validation.ts';

const TOKEN = /\*+|\[[!^]?[^\]/[]+\]|./gsu;
const OPERATORS = new Map([
  ['?', '[^/]'],
  ['{', '(?:'],
  ['}', ')'],
]);

/**
 * An entry of `path_denylist`, as a pattern over normalised paths. It covers what it names and all that is inside,
 * and ignores case, as the disks of macOS and Windows do.
 */
export function readPathGlob(entry: string): Pattern | Fault {
  const isWindows = /^(?:[a-z]:|\*\*\\)/i.test(entry);
  const glob = (isWindows ? entry.replaceAll('\\', '/') : entry).normalize('NFC');
  if (!/^(?:[a-z]:|\*\*)?\//i.test(glob) && glob !== '**') {
    return new Fault('would match nothing: start it with "/", a drive, or "**/" for any folder');
  }
  if (/\\|[?*+@!]\(|\{[^,{}]*\}/.test(glob)) {
    return new Fault('only "*", "**", "?", "[abc]" and "{a,b}" are understood, with no escapes');
  }
  const segments = glob.split('/').filter((segment, at) => segment !== '' || at === 0);
  if (segments.includes('.') || segments.includes('..')) {
    return new Fault('would match nothing: paths are compared with "." and ".." resolved');
  }
  try {
    return compileRe2(`^${translate(`${segments.join('/')}/`)}`, 'isu');
  } catch {
    return new Fault('has an unbalanced brace or a bad range');
  }
}

function translate(glob: string): string {
  let braces = 0;
  return glob.replace(TOKEN, (token: string, at: number) => {
    if (token === '{') braces++;
    if (token === '}') braces--;
    if (token === ',' && braces > 0) return '|';
    if (token.startsWith('*')) return isGlobstar(glob, at) ? '(?:[^/]*/)*' : '[^/]*';
    if (token === '/' && isGlobstar(glob, at - 2)) return '';
    // Brackets also stand for themselves, as in a folder named "[id]".
    if (token.length > 2) return `(?:${token.replace(/^\[[!^]/, '[^/')}|${literal(token)})`;
    return OPERATORS.get(token) ?? literal(token);
  });
}

function isGlobstar(glob: string, at: number): boolean {
  return at >= 0 && glob.startsWith('**/', at) && (at === 0 || '/{,'.includes(glob.charAt(at - 1)));
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\]^{|}]/g, '\\$&');
}
