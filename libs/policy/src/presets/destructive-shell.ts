import type { Rule } from '../firewall/schema.ts';

const raw = String.raw;

const FOLDER = raw`(?:[\w./-]*/)?`;
const SHELLS = '(?:ba|da|z|k|fi)?sh';
const WRAPPERS = `sudo|doas|env|command|exec|eval|nohup|nice|time|timeout|xargs|busybox|ssh|${SHELLS}`;
const WORDS = raw`(?:[ \t]+[^\s;&|]+)*?[ \t]+`;
const END = raw`(?:$|[\s;&|)"'\x60])`;

/** Where a program's name can stand, so that `git rm` and `echo "rm -rf"` are left alone. */
const PROGRAM =
  raw`(?:^|[;&|(){\x60\n]|\s-exec(?:dir)?\s)\s*(?:(?:then|do|else|if|while|!|\w+=\S*)\s+)*` +
  raw`(?:${FOLDER}(?:${WRAPPERS}|(?:docker|podman|kubectl)\s+(?:exec|run))${WORDS})?["'\\]?${FOLDER}`;

const RECURSIVE = '(?:-[a-z]*r[a-z]*|--recursive)';
const FORCE = '(?:-[a-z]*f[a-z]*|--force)';
const RECURSIVE_AND_FORCE = '-[a-z]*(?:r[a-z]*f|f[a-z]*r)[a-z]*';
const EVERYTHING = raw`["']?(?:/|~/?|\$\{?HOME\}?/?)\*?`;
const DISK = '["\']?/dev/(?:[shv]d[a-z]|xvd[a-z]|nvme|mmcblk|r?disk|md[0-9]|dm-|mapper/|loop)';
const FORMATTERS = raw`mkfs(?:\.\w+)?|mke2fs|mkswap|wipefs|blkdiscard`;

const COMMANDS = [
  `rm["']?${WORDS}(?:${RECURSIVE_AND_FORCE}|${RECURSIVE}${WORDS}${FORCE}|${FORCE}${WORDS}${RECURSIVE})${END}`,
  `(?:rm|chmod|chown|chgrp)${WORDS}${RECURSIVE}${WORDS}${EVERYTHING}${END}`,
  `find[ \\t]+${EVERYTHING}${WORDS}-delete${END}`,
  `(?:${FORMATTERS})${END}`,
  `dd${WORDS}of=${DISK}`,
  `(?:shred|tee)${WORDS}${DISK}`,
  `(?:shutdown|reboot|poweroff)${END}`,
];
const FORK_BOMB = raw`[\w:.]\s*\(\)\s*\{\s*[\w:.]+\s*\|\s*[\w:.]+\s*&\s*\}`;
const DESTRUCTIVE = raw`(?i)${PROGRAM}(?:${COMMANDS.join('|')})|>\s*${DISK}|${FORK_BOMB}`;

/** Tools that run whatever they are given, under any argument name. */
const SHELL_TOOLS = ['shell', 'bash', 'terminal', 'exec', 'run_command', 'execute_command']
  .flatMap((name) => [name, `*.${name}`])
  .concat('shell.*', 'bash.*', 'terminal.*', '*.shell.*', '*_shell');

const has = (path: string, value: string) => ({ path, op: 'regex' as const, value });
const is = (path: string, programs: string) => has(path, `^${FOLDER}(?:${programs})$`);
/** Directly, or through a wrapper such as `sudo`. */
const runs = (name: string, program: string) => [is(`$.${name}`, `${program}|${WRAPPERS}`), is('$', program)];

function deny(what: string, clauses: ReturnType<typeof has>[], tool_name_glob = '*'): Rule {
  return {
    priority: 0,
    label: `destructive shell: ${what}`,
    tool_name_glob,
    verdict: 'deny',
    args_match: { clauses },
  };
}

export const DESTRUCTIVE_SHELL_RULES: Rule[] = [
  ...['command', 'cmd'].map((name) => deny(`argument ${name}`, [has(`$.${name}`, DESTRUCTIVE)])),
  // A program and its arguments may also come as separate words.
  ...['command', 'command[0]'].flatMap((name) => [
    deny(`rm as ${name}`, [...runs(name, 'rm'), has('$', `(?i)^${RECURSIVE}$`), has('$', `(?i)^${FORCE}$`)]),
    deny(`dd as ${name}`, [...runs(name, 'dd'), has('$', `^of=${DISK}`)]),
    deny(`a program or script as ${name}`, [
      is(`$.${name}`, `${WRAPPERS}|${FORMATTERS}`),
      has('$', DESTRUCTIVE),
    ]),
  ]),
  ...SHELL_TOOLS.map((glob) => deny(`tool ${glob}`, [has('$', DESTRUCTIVE)], glob)),
];
