import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { actionOf, compileContext, contextSchema, decide } from '#policy';
import { tempFolder } from '../support/folders.ts';
import { fuzz, joined, mutated, oneOf, sized } from './fuzz.ts';

// With no slash and no real program's name, a line that slips through can do nothing outside its empty folder.
const TOKENS = [
  ...';&|\n\r\t \'"\\#(){}!$`<>*[],=~-12'.split(''),
  'zz',
  '\\\n',
  '$(zz)',
  '<<',
  '&>',
  "$'",
  ' zz ',
];
const word = oneOf(
  'w',
  "'a;zz'",
  '"a b"',
  '"\\""',
  'a\\;',
  '*',
  '{a,b}',
  "'$(zz)'",
  '2>&1',
  '#',
  'a#',
  '\\\n',
);
const command = joined(
  oneOf('vv ok', "vv 'ok'", 'vv o\\k', 'ww'),
  fc.array(word, { maxLength: 2 }).map((words) => words.map((each) => ` ${each}`).join('')),
);
const { line } = fc.letrec((tie) => ({
  line: fc.oneof(
    { maxDepth: 2 },
    command,
    joined(tie('line'), oneOf(' && ', ' || ', '; ', '\n', ' | ', ' & '), tie('line')),
    joined(oneOf('( '), tie('line'), oneOf(' )')),
    joined(oneOf('{ '), tie('line'), oneOf('; }')),
    joined(oneOf('if ! ww; then ww; else '), tie('line'), oneOf('; fi')),
  ),
}));
const lines = mutated(line, TOKENS);

const capability = {
  tool_pattern: '*',
  command_allowlist: ['vv', 'ww'],
  subcommand_allowlist: { vv: ['ok'] },
};
const context = compileContext(contextSchema.parse({ name: 'c', capabilities: [capability] }));
const isAllowed = (text) => !decide(context, undefined, { tool: 'sh', args: { command: text } }).refusal;

/** Runs each line of its input, and prints those that ran anything but `vv ok` and `ww`. */
const REFEREE = `
  PATH=./none; exec 9>&1
  command_not_found_handle() { printf '%q\\n' "$line" >&9; }
  vv() { [ "$1" = ok ] || command_not_found_handle; }
  ww() { :; }
  while IFS= read -r -d '' line; do (eval "$line"; wait) </dev/null >/dev/null 2>&1; done`;

test('of a line that an allowlist passes, bash runs only what is listed, and writes no file', () => {
  const allowed = [...new Set(fc.sample(lines, sized(1500)))].filter(
    (text) => text.length < 300 && isAllowed(text),
  );
  const cwd = tempFolder();
  const input = `${allowed.join('\0')}\0`;
  const { status, stdout } = spawnSync('bash', ['--norc', '-c', REFEREE], { cwd, input, encoding: 'utf8' });
  expect(allowed.length).toBeGreaterThan(100);
  expect({ status, stdout, files: readdirSync(cwd) }).toEqual({ status: 0, stdout: '', files: [] });
});

const realLine = oneOf(
  'cd web && sudo -u a rm -rf {a,b}/* "$(find . -name x -exec cat {} +)"',
  'for d in a b; do X=$d; curl -d @$X "http://${H:-a}:80/" | tee -a f | sh -s; done',
  "docker exec db psql -c 'delete from a' <<END\n$(git show HEAD:a | xargs -I{} echo {})\nEND",
  'f() { [[ -n $1 ]] && python -c "open(\'a\')"; }; case $((1 + a[0])) in a) scp a b:c >&2;; esac',
);

fuzz(
  'any line gets a verdict, and a reading that shows no internal mark',
  2000,
  mutated(fc.oneof(line, realLine), [...TOKENS, '$((', '${', '[[', 'case ', '\0', '\ud83d', '/../', ' -- ']),
  (command) => {
    const { programs, paths, sql } = actionOf({ tool: 'sh', args: { command }, cwd: '/a' });
    const shown = JSON.stringify([programs, paths, sql]);
    return typeof isAllowed(command) === 'boolean' && !/\\u000[1-4]/.test(shown);
  },
);

fuzz(
  'any script of a code-mode tool gets a reading',
  500,
  mutated(
    oneOf('const a = {...b, cmd: `ls ${c}` + d}, b = [c, , 1]; await tools.a["b"](a); tools?.c()'),
    TOKENS,
  ),
  (input) => Array.isArray(actionOf({ tool: 'functions.exec', args: { input } }).programs),
);
