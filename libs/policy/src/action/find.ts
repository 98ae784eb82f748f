import { marksOf } from './marks.ts';
import { inner, type Scope, spend } from './scope.ts';

/** `find` has a grammar of its own. What it finds is given as globs, one for each folder and name. */
export function readFind(args: readonly string[], scope: Scope): string {
  const words = args.slice(
    Math.max(
      0,
      args.findIndex((word) => !/^-[HLPEXdsx]$/.test(word)),
    ),
  );
  const end = words.findIndex((word) => /^[-(!]/.test(word));
  const roots = end === 0 || words.length === 0 ? ['.'] : words.slice(0, end === -1 ? undefined : end);
  for (const root of roots) scope.reading.addPath(root, 'list', scope, { recursive: true });

  let names: string[] = [];
  let onlyEmpty = false;
  let output = '';
  const found = () => {
    spend(scope, roots.join('').length * (names.length + 1) + names.join('').length * roots.length);
    return roots.flatMap((root) => (names.length > 0 ? names : ['*']).map((name) => `${root}/**/${name}`));
  };
  for (let at = roots.length - 1; at < words.length; at++) {
    const word = words[at] ?? '';
    if (/^-i?(?:name|path|wholename)$/.test(word)) {
      const isNegated = /^(?:!|-not)$/.test(words[at - 1] ?? '');
      const name = words[++at] ?? '';
      if (!isNegated) names.push(name);
    } else if (word === '-prune' && /^-or?$/.test(words[at + 1] ?? '')) names = [];
    else if (/^-(?:empty|xtype)$/.test(word)) onlyEmpty = true;
    else if (/^-f(?:print[0f]?|ls)$/.test(word)) scope.reading.addPath(words[++at] ?? '', 'write', scope);
    else if (word === '-delete') {
      scope.reading.addEffect('write');
      for (const path of onlyEmpty ? [] : found()) scope.reading.addPath(path, 'delete', scope);
    } else if (/^-(?:exec|ok)(?:dir)?$/.test(word)) {
      const start = ++at;
      while (at < words.length && words[at] !== ';' && words[at] !== '+') at++;
      for (const path of found()) {
        const command = words.slice(start, at).map((one) => one.replaceAll('{}', () => path));
        output += marksOf(scope.read.program(command, inner(scope, { wrapped: true }), '', false));
      }
    }
  }
  return output || `${found().join('\n')}\n`;
}
