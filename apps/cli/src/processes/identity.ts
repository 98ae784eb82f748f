// `callward hook` loads this file, and an `import` would load every lazy part of the module.
const { readFileSync } = process.getBuiltinModule('node:fs');

/** Process ids are used again, above all in containers. With its start time, one names a single process. */
export interface ProcessIdentity {
  pid: number;
  started?: string;
}

/** Returns false if there was no such process of ours. A negative id names a process group. */
export function signalProcess(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

function startTime(pid: number): string | undefined {
  if (process.platform !== 'linux') return signalProcess(pid, 0) ? 'unknown' : undefined;
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state === 'Z' ? undefined : fields[18];
  } catch {
    return undefined;
  }
}

export const identify = (pid: number): ProcessIdentity => ({ pid, started: startTime(pid) });

export const isAlive = ({ pid, started }: ProcessIdentity): boolean =>
  started !== undefined && startTime(pid) === started;
