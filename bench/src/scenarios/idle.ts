import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { callwardBin } from '../../../apps/cli/src/installation.ts';
import { waitUntil } from '../../../apps/cli/src/processes/wait.ts';
import { readRecord } from '../../../apps/cli/src/stack/record.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';
import { usageOf } from '../harness/usage.ts';

/** Long enough for V8 to give back what starting took, and for idle connections to Postgres to close. */
const SETTLE_MS = 40_000;
const MEASURE_MS = 30_000;

/** What the real `callward up` takes of a machine while no agent calls. */
export const idle: Scenario = async (own) => {
  const folder = await mkdtemp(join(tmpdir(), 'callward-bench-'));
  own({ stop: () => rm(folder, { recursive: true }) });
  const [configFile, dataDir] = [join(folder, 'callward.yaml'), join(folder, 'data')];
  await writeFile(configFile, '{}');
  const flags = ['--config', configFile, '--data-dir', dataDir, '--port', '0', '--control-port', '0'];
  const up = spawn(process.execPath, [callwardBin, 'up', ...flags], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  own({ stop: () => up.kill() && once(up, 'exit') });
  await waitUntil(() => readRecord(dataDir)?.addresses !== undefined, AbortSignal.timeout(120_000));
  await sleep(scaled(SETTLE_MS));

  const children = Object.entries(readRecord(dataDir)?.children ?? {});
  const pids = { up: up.pid ?? 0, ...Object.fromEntries(children.map(([name, { pid }]) => [name, pid])) };
  const before = usageOf(pids);
  await sleep(scaled(MEASURE_MS));
  const rows = Object.entries(usageOf(pids)).map(([name, { processes, pssMb, cpuMs }]) => {
    const cpu = (100 * (cpuMs - (before[name]?.cpuMs ?? 0))) / scaled(MEASURE_MS);
    return { name, processes, pssMb, cpu };
  });
  const sum = (key: 'processes' | 'pssMb' | 'cpu') => rows.reduce((total, row) => total + row[key], 0);
  rows.push({ name: 'all', processes: sum('processes'), pssMb: sum('pssMb'), cpu: sum('cpu') });

  console.log('\n### Idle\n\n| | Processes | PSS, MB | % of a core |\n|---|--:|--:|--:|');
  for (const { name, processes, pssMb, cpu } of rows)
    console.log(`| ${name} | ${processes} | ${pssMb.toFixed(0)} | ${cpu.toFixed(2)} |`);
};
