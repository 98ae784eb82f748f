import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { signalOnExit } from '#runtime';
import { isPortFree, pickPort } from '../processes/ports.ts';
import type { Program } from '../processes/supervised.ts';
import { readIfPresent, writePrivate } from '../stack/data-dir.ts';

export const LOOPBACK = '127.0.0.1';

export interface ServerSetting {
  dataDir: string;
  report: (line: string) => void;
  signal?: AbortSignal;
}

export interface EmbeddedServer extends Program {
  /** With its user and password. */
  url: string;
  /** By name, for the users that may do less. */
  userUrls?: Record<string, string>;
}

/** Finds the program and prepares its folder. Nothing runs yet. */
export type EmbedServer = (setting: ServerSetting) => Promise<EmbeddedServer>;

/** The same port at every start, unless something else has taken it. */
export async function stablePort(name: string, { dataDir, report }: ServerSetting): Promise<number> {
  const file = join(dataDir, `${name}.port`);
  const kept = Number(readIfPresent(file));
  if (kept && (await isPortFree(LOOPBACK, kept))) return kept;
  const port = await pickPort(LOOPBACK);
  if (kept) report(`port ${kept} is now in use by something else: ${name} moves to port ${port}`);
  writePrivate(file, `${port}\n`);
  return port;
}

/** A server's own log, in the data folder. */
export class ServerLog {
  private readonly file: string;

  constructor(name: string, dataDir: string) {
    this.file = join(dataDir, `${name}.log`);
  }

  /** Spawns the server with its output in this log, and with `fds` as its descriptors from 3 on. */
  spawn(command: string, args: string[], options: SpawnOptions, fds: number[] = []): ChildProcess {
    const log = openSync(this.file, 'a', 0o600);
    try {
      const child = spawn(command, args, { ...options, stdio: ['ignore', log, log, ...fds], detached: true });
      void signalOnExit(child, ['INT', 'CONT']);
      return child;
    } finally {
      closeSync(log);
    }
  }

  exitDetail(): string {
    const lines = (readIfPresent(this.file) ?? '').slice(-2000).trim().split('\n').slice(-5);
    const cause = lines.findLast((line) => /FATAL|PANIC|\[FTL\]/.test(line)) ?? lines.at(-1);
    return ` (${this.file} says: ${cause})`;
  }
}
