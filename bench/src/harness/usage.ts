import { existsSync, readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;
const MB_PER_PAGE = 4096 / 2 ** 20;

export type Usage = Record<string, { cpuMs: number; memoryMb: number }>;

/** The CPU time and memory of each named process, with its children that have no name. Empty off Linux. */
export function usageOf(pids: Record<string, number>): Usage {
  if (!existsSync('/proc/self/stat')) return {};
  const names = new Map(Object.entries(pids).map(([name, pid]) => [pid, name]));
  const usage: Usage = {};
  for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
    const stat = statOf(pid);
    const name = names.get(pid) ?? (stat[1] === process.pid ? undefined : names.get(stat[1] ?? 0));
    if (!name) continue;
    const sum = (usage[name] ??= { cpuMs: 0, memoryMb: 0 });
    sum.cpuMs += stat.slice(11, 15).reduce((a, b) => a + b, 0) * MS_PER_TICK;
    if (names.has(pid)) sum.memoryMb = (stat[21] ?? 0) * MB_PER_PAGE;
  }
  return usage;
}

/** The fields of `/proc/<pid>/stat` after the name: 1 is the parent, 11 to 14 are times, 21 is resident pages. */
function statOf(pid: number): number[] {
  try {
    const text = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return text
      .slice(text.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
  } catch {
    return [];
  }
}
