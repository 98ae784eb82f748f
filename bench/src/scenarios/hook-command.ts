import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { starterConfig } from '../../../apps/cli/src/init/starter-config.ts';
import { callwardBin } from '../../../apps/cli/src/installation.ts';
import { startCallward } from '../harness/callward.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const ROUNDS = 100;
const SAFETY_NET = fileURLToPath(
  new URL('../../../../bench/engines/node_modules/cc-safety-net/dist/bin/cc-safety-net.js', import.meta.url),
);

/** What a coding agent waits for, from the start of the hook's process to its end, under the config from `init`. */
export const hookCommand: Scenario = async (own) => {
  const home = mkdtempSync(join(tmpdir(), 'callward-bench-'));
  own({ stop: () => rmSync(home, { recursive: true }) });
  const cwd = join(home, 'project');
  mkdirSync(cwd);
  const config = parse(starterConfig(new Map())) as object;
  const { dataDir } = own(await startCallward(config));

  const call = {
    session_id: 'bench',
    cwd,
    tool_name: 'Bash',
    tool_input: { command: 'git status && npm test' },
  };
  const before = JSON.stringify({ ...call, hook_event_name: 'PreToolUse' });
  const tool_response = { stdout: 'ok 1 - adds two numbers\n'.repeat(100), stderr: '' };
  const after = JSON.stringify({ ...call, hook_event_name: 'PostToolUse', tool_response });
  const hook = [callwardBin, 'hook', 'claude-code', '--data-dir', dataDir];
  const programs = [
    { name: '`node -e 0`', args: ['-e', '0'], input: '' },
    { name: '`callward hook`, before a tool', args: hook, input: before },
    { name: '`callward hook`, after it', args: hook, input: after },
  ];
  if (existsSync(SAFETY_NET))
    programs.push({ name: 'cc-safety-net', args: [SAFETY_NET, 'hook', '--coding-cli'], input: before });
  else console.log('cc-safety-net is not run: run `npm install --prefix bench/engines`');

  // The first round opens the session.
  const rounds = Array.from({ length: scaled(ROUNDS) + 1 }, () =>
    programs.map(({ name, args, input }) => {
      const startedAt = performance.now();
      // A variable such as NODE_EXTRA_CA_CERTS slows every Node alike, which would flatter the ratios.
      const { status, stdout, stderr } = spawnSync(process.execPath, args, {
        input,
        cwd,
        env: { HOME: home },
        encoding: 'utf8',
      });
      const tookMs = performance.now() - startedAt;
      if (status !== 0 || !['', '{}'].includes(stdout.trim()))
        throw new Error(`${name} did not pass the call: ${stdout}${stderr}`);
      return tookMs;
    }),
  ).slice(1);

  const medians = programs.map(
    (_, at) => rounds.map((round) => round[at] ?? 0).toSorted((a, b) => a - b)[rounds.length >> 1] ?? 0,
  );
  console.log('\n### One hook call\n\n| | Median, ms | Times a bare Node |\n|---|--:|--:|');
  for (const [at, ms] of medians.entries())
    console.log(`| ${programs[at]?.name} | ${ms.toFixed(1)} | ${(ms / (medians[0] ?? ms)).toFixed(2)} |`);
};
