import type { JsonObject } from '#json';
import { actionOf } from '#policy';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const USUAL = '(cd web && npm test 2>&1 | tail -20); git commit -am "fix: wait"\n';
const CALLS: Record<string, JsonObject> = {
  'No command, path or address': { id: 7, name: 'Ada' },
  'A line of four commands': { command: USUAL },
  'That line 100 times': { command: USUAL.repeat(100) },
  'That line 900 times': { command: USUAL.repeat(900) },
};
const installation = { home: '/home/ada', paths: ['/home/ada/app/callward.yaml'], ports: [8090] };

/** Reading one call, in this process. The commands are only read, and never run. */
export const reading: Scenario = async () => {
  console.log('\n| Call | µs of CPU |\n|---|--:|');
  for (const [title, args] of Object.entries(CALLS)) {
    const read = () => actionOf({ tool: 'builtin.shell', args, cwd: '/home/ada/app', installation });
    if (read().unread.size > 0) throw new Error(`not read: ${title}`);
    timeOf(read);
    console.log(`| ${title} | ${timeOf(read).toFixed(1)} |`);
  }
};

function timeOf(work: () => unknown): number {
  const before = process.cpuUsage();
  for (let made = 10; ; made += 10) {
    for (let turn = 0; turn < 10; turn++) work();
    const { user, system } = process.cpuUsage(before);
    if (user + system > scaled(700_000)) return (user + system) / made;
  }
}
