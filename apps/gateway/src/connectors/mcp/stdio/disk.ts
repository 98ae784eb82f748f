import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, posix, resolve } from 'node:path';
import type { StdioServer, Template } from '#config';

/** How a tool on this machine sees the disk. */
export interface Disk {
  /** The folders that a relative path may start from, the likeliest first. */
  bases: string[];
  /** Set for a container: all that it sees of this machine. */
  mounts?: { source: string; target: string }[];
}

/** A server that is given folders, as the filesystem and git servers are, starts relative paths from one of them. */
export function diskOf({ command, args, cwd }: StdioServer): Disk {
  const words = args.map(textOf).flatMap((word) => /^(--?[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const onHost = (path: string) => resolve(cwd, path.replace(/^~(?=[\\/]|$)/, homedir()));
  if (!/^(?:docker|podman|nerdctl)(?:\.exe)?$/.test(basename(command))) {
    const folders = words
      .filter((word) => word !== '')
      .map(onHost)
      .filter(isFolder);
    return { bases: [...new Set([...folders, cwd])] };
  }
  const mounts = words.flatMap((word, at) => {
    const [source, target] = readMount(words[at - 1], word);
    return source && target ? { source: onHost(source), target: posix.resolve('/', target) } : [];
  });
  const named = words.filter((word) => /^\/[^:]*$/.test(word)).map((word) => posix.resolve(word));
  return { bases: [...new Set([...named, ...mounts.map(({ target }) => target), '/'])], mounts };
}

function textOf(word: Template): string {
  try {
    return word.expand().text;
  } catch {
    // The server cannot start either, and its connector reports why.
    return '';
  }
}

function readMount(option: string | undefined, value: string): (string | undefined)[] {
  if (option === '-v' || option === '--volume')
    return /^((?:[a-z]:)?[^:]+):([^:]+)/i.exec(value)?.slice(1) ?? [];
  if (option !== '--mount') return [];
  return [/(?:^|,)(?:src|source)=([^,]+)/, /(?:^|,)(?:dst|destination|target)=([^,]+)/].map(
    (field) => field.exec(value)?.[1],
  );
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
