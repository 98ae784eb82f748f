import type { Value } from './invocation.ts';
import type { Role } from './programs/schema.ts';
import type { Reading } from './reading.ts';

/** Functions of the common scripting languages, by what they do with a first argument that is a string. */
const FUNCTIONS: [Role, string][] = [
  [
    'read',
    'open|readFile|readFileSync|readTextFile|createReadStream|read|readlines|file_get_contents|copyfile|copyFileSync',
  ],
  ['delete', 'rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree|removeSync'],
  ['write', 'writeFile|writeFileSync|appendFileSync|file_put_contents|unlink|unlinkSync'],
  ['script', 'system|popen|execSync|shell_exec|getoutput|check_output|check_call|run|call|Popen'],
  ['url', 'fetch|urlopen|urlretrieve|get|post|put|Request'],
];
const ROLES = new Map(
  FUNCTIONS.flatMap(([role, names]) => names.split('|').map((name) => [name, role] as const)),
);
const CALL =
  /\b(\w+) ?\( ?(?:(?:[\w.]{0,16}expanduser|Path)\()?(['"`])([^'"`\n]{1,1024})\2(\)\.read_(?:text|bytes)|, ?['"][wa])?/g;

/** What the script after `python -c` or `node -e` plainly does. Such a script can do much that this misses. */
export function valuesInCode(code: string): Value[] {
  return [...code.matchAll(CALL)].flatMap(([, name = '', , word = '', after]) => {
    const role = after?.startsWith(')') ? 'read' : after && name === 'open' ? 'write' : ROLES.get(name);
    return role && (role !== 'url' || /^https?:\/\//.test(word)) ? { role, word } : [];
  });
}

/** The same for the code that a notebook's or a browser's tool runs. */
export function readCodeArgument(code: string, reading: Reading): void {
  for (const { role, word } of valuesInCode(code)) {
    if (role === 'url') reading.addTarget(word, { from: 'command', sends: false, fetches: true });
    if (role !== 'read' && role !== 'write' && role !== 'delete') continue;
    if (reading.addPath(word, role, reading.start, { recursive: role === 'delete' }))
      reading.addRisk('reads_credentials');
  }
}
