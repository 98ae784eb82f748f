import { existsSync, readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;
const KB_PER_MB = 1024;

export type Usage = Record<string, { cpuMs: number; memoryMb: number; pssMb: number; processes: number }>;

/**
 * The CPU time and memory of each named process, with its descendants that have no name. Of those, only their own
 * memory counts, as they share their code and buffers with the rest. PSS instead divides each page among the
 * processes that share it. Empty off Linux.
 */
export function usageOf(pids: Record<string, number>): Usage {
  if (!existsSync('/proc/self/stat')) return {};
  const names = new Map(Object.entries(pids).map(([name, pid]) => [pid, name]));
  const stats = new Map(
    readdirSync('/proc')
      .map(Number)
      .filter(Boolean)
      .map((pid) => [pid, statOf(pid)]),
  );
  function nameOf(pid: number): string | undefined {
    const parent = stats.get(pid)?.[1];
    return names.get(pid) ?? (parent && parent !== process.pid ? nameOf(parent) : undefined);
  }

  const usage: Usage = {};
  for (const [pid, stat] of stats) {
    const name = nameOf(pid);
    if (!name) continue;
    const sum = (usage[name] ??= { cpuMs: 0, memoryMb: 0, pssMb: 0, processes: 0 });
    sum.processes++;
    sum.pssMb += Number(/Pss:\s*(\d+)/.exec(read(pid, 'smaps_rollup'))?.[1] ?? 0) / KB_PER_MB;
    sum.cpuMs += stat.slice(11, 15).reduce((a, b) => a + b, 0) * MS_PER_TICK;
    const resident = names.has(pid) ? /VmRSS:\s*(\d+)/ : /RssAnon:\s*(\d+)/;
    sum.memoryMb += Number(resident.exec(read(pid, 'status'))?.[1] ?? 0) / KB_PER_MB;
  }
  return usage;
}

/** The CPU time of one process, with its threads and without its children. */
export function ownCpuMs(pid: number): number {
  const [user = 0, system = 0] = statOf(pid).slice(11, 13);
  return (user + system) * MS_PER_TICK;
}

/** The fields of `/proc/<pid>/stat` after the name: 1 is the parent, and 11 to 14 are times. */
function statOf(pid: number): number[] {
  const text = read(pid, 'stat');
  return text
    .slice(text.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
}

/** Empty for a process that has just ended. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}
