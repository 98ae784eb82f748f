// One escape, class, repetition or character of an RE2 pattern.
const TOKEN =
  /\\[pPxu]\{[^}]*\}|\\[pPc].|\\x..|\\u[\da-fA-F]{1,4}|\\\d+|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]|(?:[*+?]|\{[\d,]*\})+|./gsu;
const LITERAL = /^(?:[^\\^$.|?*+()[\]{}]|\\[!-/:-@[-`{-~])$/u;
const REPETITION = /^[*+?{]/;
// Quoting, a repetition that reaches back past flags, and a class whose end takes more than `TOKEN` to find.
const UNUSUAL = /\\Q|\(\?[a-zA-Z-]*\)[*+?{]|\[\^?\]|\[:(?!\^?[a-z]+:\])|-\[:/;

/**
 * For each alternative of a valid RE2 pattern, texts that every match of it holds, in upper or lower case. It may
 * name too few, or none: what is inside a group is passed over.
 */
export function requiredLiterals(pattern: string): string[][] {
  if (UNUSUAL.test(pattern)) return [[]];
  let literals: string[] = [];
  const alternatives = [literals];
  const run: string[] = [];
  const endRun = () => run.length > 0 && literals.push(run.splice(0).join(''));
  let depth = 0;
  for (const [token] of pattern.matchAll(TOKEN)) {
    if (depth === 0 && LITERAL.test(token)) {
      run.push(token.startsWith('\\') ? token.slice(1) : token);
      continue;
    }
    if (REPETITION.test(token) && token !== '+') run.pop();
    endRun();
    if (token === '(') depth++;
    else if (token === ')') depth--;
    else if (token === '|' && depth === 0) alternatives.push((literals = []));
  }
  endRun();
  return alternatives;
}
