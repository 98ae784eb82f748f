import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { Failure, messageOf } from '../failure.ts';
import { fetchPackage, packageFolder } from './apt.ts';
import type { Account } from './postgres-account.ts';
import type { ServerSetting } from './server.ts';

type Version = [major: number, minor: number];

const INSTALL = {
  apt: 'sudo apt install',
  dnf: 'sudo dnf install',
  apk: 'sudo apk add',
  brew: 'brew install',
};

export interface WantedProgram {
  title: string;
  command: string;
  /** Searched after the PATH. One part of each may end in `*`. */
  folders: string[];
  suits: (version: Version) => boolean;
  packages: Record<keyof typeof INSTALL, string>;
  /** Names a server that runs elsewhere. */
  variable?: string;
  /** Default: `--version`. */
  versionFlag?: string;
  neverFetch?: boolean;
  /** Who must be able to run it, if not we. */
  account?: Account;
}

export interface FoundProgram {
  file: string;
  version: Version;
  /** Its whole environment: none of our secrets, and none of the PG* variables that would redirect it. */
  env: NodeJS.ProcessEnv;
}

const pathFolders = () => (process.env['PATH'] ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
const isOnPath = (command: string) => pathFolders().some((folder) => existsSync(join(folder, command)));

/** The highest version comes first. */
function expand(pattern: string): string[] {
  const [before = '', after] = pattern.split('*');
  if (after === undefined) return [pattern];
  const parent = dirname(`${before}*`);
  const prefix = basename(`${before}*`).slice(0, -1);
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name, after));
}

async function* search(
  wanted: WantedProgram,
  folders: string[],
  extra: NodeJS.ProcessEnv,
): AsyncGenerator<FoundProgram> {
  const env = { PATH: process.env['PATH'], LC_ALL: 'C', ...extra };
  for (const file of folders.map((folder) => join(folder, wanted.command))) {
    if (!existsSync(file)) continue;
    try {
      const { stdout } = await promisify(execFile)(file, [wanted.versionFlag ?? '--version'], {
        ...wanted.account,
        cwd: '/',
        env,
      });
      const [, major, minor = 0] = /(\d+)(?:\.(\d+))?/.exec(stdout) ?? [];
      yield { file, env, version: [Number(major), Number(minor)] };
    } catch {
      // It does not run here, or not for that account.
    }
  }
}

async function* installed(wanted: WantedProgram): AsyncGenerator<FoundProgram> {
  const { LD_LIBRARY_PATH } = process.env;
  yield* search(wanted, [...pathFolders(), ...wanted.folders.flatMap(expand)], { LD_LIBRARY_PATH });
  // A package without a version in its name is the distribution's choice; a later run may ask for it by version.
  for (const root of expand(packageFolder('*'))) {
    const folders = wanted.folders.flatMap((folder) => expand(join(root, folder)));
    const libraries = ['usr/lib', 'lib'].flatMap((folder) => expand(join(root, folder, '*')));
    const multiarch = libraries.filter((folder) => basename(folder).includes('-linux-'));
    yield* search(wanted, folders, { LD_LIBRARY_PATH: multiarch.join(delimiter) || undefined });
  }
}

/** Prefers the system's own server. Failing that it fetches the distribution's package, or says how to install it. */
export async function findProgram(
  wanted: WantedProgram,
  { report, signal }: Pick<ServerSetting, 'report' | 'signal'>,
): Promise<FoundProgram> {
  const others = new Set<string>();
  const look = async () => {
    for await (const found of installed(wanted)) {
      if (wanted.suits(found.version)) return found;
      others.add(found.version.join('.'));
    }
    return undefined;
  };
  let found = await look();
  if (!found && !wanted.neverFetch && isOnPath('apt-get')) {
    const name = wanted.packages.apt;
    report(`fetching the package ${name} into ${packageFolder(name)}`);
    await fetchPackage(name, signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      report(`could not fetch ${name}: ${messageOf(error)}`);
    });
    found = await look();
  }
  if (found) return found;

  const manager = (Object.keys(INSTALL) as (keyof typeof INSTALL)[]).find(isOnPath);
  const remedy = manager
    ? `run \`${INSTALL[manager]} ${wanted.packages[manager]}\``
    : `put ${wanted.command} on the PATH`;
  const seen = others.size > 0 ? ` (found ${[...others].join(', ')})` : '';
  const instead = wanted.variable ? `, or set ${wanted.variable}` : '';
  throw new Failure(`${wanted.title} is not installed${seen}: ${remedy}${instead}`);
}
