import { statSync } from 'node:fs';
import type { Command } from './command.ts';

const INFO_FD = 3;

/** Root keeps what it needs to work on files, and loses what could undo a mount. */
const ROOT_CAPABILITIES = [
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'NET_BIND_SERVICE',
  'SETGID',
  'SETUID',
];

/** The command with the whole system as it is, except for the `hidden` paths and every other process. */
export function underBubblewrap({ file, args, options }: Command, bwrap: string, hidden: string[]): Command {
  const isRoot = (options.uid ?? process.getuid?.()) === 0;
  const flags = [
    ['--dev-bind', '/', '/'],
    ['--unshare-pid', '--proc', '/proc'],
    // A write to a hidden folder must fail, or it would be lost without a word.
    // A file is covered by a device that cannot be opened. Git would commit an empty file as a change.
    ...hidden.map((path) =>
      statSync(path).isDirectory()
        ? ['--tmpfs', path, '--remount-ro', path]
        : ['--ro-bind', '/dev/null', path],
    ),
    isRoot ? ['--cap-drop', 'ALL', ...ROOT_CAPABILITIES.flatMap((name) => ['--cap-add', `CAP_${name}`])] : [],
    ['--new-session', '--die-with-parent', '--chdir', options.cwd],
  ];
  return { file: bwrap, args: [...flags.flat(), '--', file, ...args], options, sandbox: {} };
}

/** SIGTERM would end bubblewrap at once, and the server with it. So it is asked for the server's own group. */
export function reportingGroup(command: Command): Command {
  return { ...command, args: ['--info-fd', String(INFO_FD), ...command.args], sandbox: { infoFd: INFO_FD } };
}
