import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, hasCode } from '../failure.ts';
import { identify, isAlive, signalProcess, type ProcessIdentity } from '../processes/identity.ts';
import { waitUntil } from '../processes/wait.ts';
import type { AuditKeys } from './audit-keys.ts';
import { createPrivate, readIfPresent, writePrivate } from './data-dir.ts';
import type { NatsUsers } from './service-options.ts';

const LEFTOVER_GRACE_MS = 10_000;

export interface StackAddresses extends AuditKeys, NatsUsers {
  gatewayUrl: string;
  controlUrl: string;
  /** By service, if metrics are served. */
  metricsUrls?: Record<string, string>;
  natsUrl: string;
  databaseUrl: string;
  adminToken: string;
  configFile?: string;
}

type Reload = { askedAt: number } & ({ changes: string[] } | { fault: string });

interface Contents {
  owner: ProcessIdentity;
  children: Record<string, ProcessIdentity>;
  /** Absent until the stack is ready. */
  addresses?: StackAddresses;
  lastReload?: Reload;
}

const fileIn = (dataDir: string) => join(dataDir, 'running.json');

export function readRecord(dataDir: string): Contents | undefined {
  const text = readIfPresent(fileIn(dataDir));
  return text === undefined ? undefined : (JSON.parse(text) as Contents);
}

/** The record of an `up` that runs or is starting. */
export function liveRecord(dataDir: string): Contents | undefined {
  const record = readRecord(dataDir);
  return record && isAlive(record.owner) ? record : undefined;
}

/** The stack that `up` runs in this folder now. */
export function runningStack(dataDir: string): StackAddresses {
  const record = liveRecord(dataDir);
  if (!record) {
    throw new Failure(`Callward is not running in ${dataDir}: start it with \`callward up\``);
  }
  if (!record.addresses) throw new Failure(`Callward is still starting in ${dataDir}: try again in a moment`);
  return record.addresses;
}

export function assertNotRunning(dataDir: string): void {
  const pid = liveRecord(dataDir)?.owner.pid;
  if (pid === undefined) return;
  throw new Failure(
    `Callward is already running in ${dataDir} (process ${pid}): stop it, or choose another --data-dir`,
  );
}

/** The children of a killed `up` end by themselves. They must be gone before their ports and files are used. */
async function outlast(leftovers: ProcessIdentity[]): Promise<void> {
  const gone = () => waitUntil(() => !leftovers.some(isAlive), AbortSignal.timeout(LEFTOVER_GRACE_MS));
  await gone().catch(() => {
    // Without a start time, the id may be a stranger's by now.
    const ours = leftovers.filter((leftover) => leftover.started !== 'unknown' && isAlive(leftover));
    for (const { pid } of ours) signalProcess(pid, 'SIGKILL');
    return ours.length > 0 ? gone() : undefined;
  });
}

/** `running.json`: the lock on a data folder, and how other commands find the stack in it. */
export class StackRecord {
  readonly #contents: Contents = { owner: identify(process.pid), children: {} };
  #retry?: NodeJS.Timeout;

  private constructor(private readonly file: string) {}

  static async claim(dataDir: string): Promise<StackRecord> {
    const record = new StackRecord(fileIn(dataDir));
    while (!record.#create()) {
      const earlier = readRecord(dataDir);
      if (!earlier) continue;
      assertNotRunning(dataDir);
      await outlast(Object.values(earlier.children));
      // Another `up` may have taken over during the wait.
      if (readRecord(dataDir)?.owner.pid === earlier.owner.pid) record.release();
    }
    return record;
  }

  addChild(name: string, pid: number): void {
    this.#contents.children[name] = identify(pid);
    this.#saveChildren();
  }

  publish(addresses: StackAddresses): void {
    this.#contents.addresses = addresses;
    this.#write(this.file);
  }

  noteReload(reload: Reload): void {
    this.#contents.lastReload = reload;
    this.#write(this.file);
  }

  release(): void {
    clearTimeout(this.#retry);
    rmSync(this.file, { force: true });
  }

  // A child may be restarted while the disk is full, which must not end `up`.
  #saveChildren(): void {
    clearTimeout(this.#retry);
    try {
      this.#write(this.file);
    } catch (error) {
      if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
      this.#retry = setTimeout(() => this.#saveChildren(), 1000).unref();
    }
  }

  #write(file: string): void {
    writePrivate(file, JSON.stringify(this.#contents, null, 2));
  }

  #create(): boolean {
    return createPrivate(this.file, JSON.stringify(this.#contents, null, 2));
  }
}
