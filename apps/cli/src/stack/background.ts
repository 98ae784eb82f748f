import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, UsageError } from '../failure.ts';
import { callwardBin } from '../installation.ts';
import { identify, isAlive, type ProcessIdentity, signalProcess } from '../processes/identity.ts';
import { isPortFree } from '../processes/ports.ts';
import { waitUntil } from '../processes/wait.ts';
import { createPrivate, prepareDataDir, readIfPresent, writePrivate } from './data-dir.ts';
import { liveRecord, type StackAddresses } from './record.ts';
import { readStartSettings } from './start-settings.ts';

const NEVER = new AbortController().signal;
const LOG_LINES_SHOWN = 10;

export const logFileIn = (dataDir: string) => join(dataDir, 'up.log');

interface Launch {
  /** For `callward up`. */
  flags: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
}

/**
 * Starts the stack as `setup` recorded it, unless it runs, and resolves once it is ready. Resolves with false if
 * `setup` has not been run for this folder. When `signal` aborts, this rejects and the stack goes on starting.
 */
export async function startOnDemand(dataDir: string, signal: AbortSignal = NEVER): Promise<boolean> {
  const settings = readStartSettings(dataDir);
  if (!settings) return false;
  if (liveRecord(dataDir)?.addresses) return true;
  // Hooks and `connect` look the ports up, so another program on one of them need not stop the agent.
  const usable = async (port: number) => String((await isPortFree('127.0.0.1', port)) ? port : 0);
  const launch = async () => {
    const ports = [
      '--port',
      await usable(settings.port),
      '--control-port',
      await usable(settings.controlPort),
    ];
    return { flags: ['--config', settings.configFile, ...ports], env: settings.env, cwd: dataDir };
  };
  await startInBackground(dataDir, launch, signal);
  return true;
}

/** Runs `up` apart from this process and its terminal. Of several callers at once, one starts it and all wait. */
export async function startInBackground(
  dataDir: string,
  launch: () => Launch | Promise<Launch>,
  signal: AbortSignal = NEVER,
): Promise<StackAddresses> {
  prepareDataDir(dataDir);
  let child: ChildProcess | undefined;
  const lock = liveRecord(dataDir) ? undefined : takeStartLock(dataDir);
  if (lock) {
    try {
      child = spawnUp(dataDir, await launch());
      child.unref();
      writePrivate(lock, JSON.stringify(identify(child.pid ?? 0)));
    } catch (error) {
      writePrivate(lock, JSON.stringify({ pid: 0 }));
      throw error;
    }
  }
  // Our own child is gone a moment before we learn its exit code.
  const isStarting = () =>
    (child?.exitCode === null && child.signalCode === null) ||
    newestStart(dataDir).isAlive ||
    liveRecord(dataDir) !== undefined;
  await waitUntil(() => liveRecord(dataDir)?.addresses !== undefined || !isStarting(), signal);
  const addresses = liveRecord(dataDir)?.addresses;
  if (addresses) return addresses;
  const log = (readIfPresent(logFileIn(dataDir)) ?? '').trim().split('\n').slice(-LOG_LINES_SHOWN);
  const message = [`Callward did not start. ${logFileIn(dataDir)} ends with:`, ...log].join('\n');
  throw new (child?.exitCode === 2 ? UsageError : Failure)(message);
}

/** Resolves once the stack has stopped, or with false if none ran. */
export async function stopStack(dataDir: string): Promise<boolean> {
  const record = liveRecord(dataDir);
  if (!record) return false;
  if (!signalProcess(record.owner.pid, 'SIGTERM') && isAlive(record.owner)) {
    throw new Failure(`Callward runs in ${dataDir} as another user (process ${record.owner.pid})`);
  }
  await waitUntil(() => !isAlive(record.owner), NEVER);
  return true;
}

function spawnUp(dataDir: string, { flags, env, cwd }: Launch) {
  rmSync(logFileIn(dataDir), { force: true });
  const log = openSync(logFileIn(dataDir), 'a', 0o600);
  try {
    const args = [callwardBin, 'up', '--data-dir', dataDir, ...flags];
    // A failure to spawn shows as a process that is not alive.
    return spawn(process.execPath, args, { env, cwd, detached: true, stdio: ['ignore', log, log] }).on(
      'error',
      () => {},
    );
  } finally {
    closeSync(log);
  }
}

const startsIn = (dataDir: string) => join(dataDir, 'starts');

/** Each start creates a file with the next number, so no caller has to remove a dead one's lock to take its own. */
function takeStartLock(dataDir: string): string | undefined {
  const { number, isAlive: isTaken } = newestStart(dataDir);
  const file = join(startsIn(dataDir), String(number + 1));
  if (isTaken || !createPrivate(file, JSON.stringify(identify(process.pid)))) return undefined;
  rmSync(join(startsIn(dataDir), String(number - 1)), { force: true });
  return file;
}

function newestStart(dataDir: string): { number: number; isAlive: boolean } {
  const folder = startsIn(dataDir);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const number = Math.max(0, ...readdirSync(folder).map(Number).filter(Number.isInteger));
  const text = readIfPresent(join(folder, String(number)));
  return { number, isAlive: text !== undefined && isAlive(JSON.parse(text) as ProcessIdentity) };
}
