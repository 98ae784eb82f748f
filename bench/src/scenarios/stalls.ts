import { bearerHeader, openAgent } from '../harness/agent.ts';
import { startCallward } from '../harness/callward.ts';
import { costlyConfig, costlyInputs } from '../harness/costly-inputs.ts';
import { fire } from '../harness/load.ts';
import { legacyClient } from '../harness/mcp-client.ts';
import { openLoop } from '../harness/open-loop.ts';
import { startProgram } from '../harness/programs.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';
import { ownCpuMs } from '../harness/usage.ts';

const STEADY_PER_SECOND = 100;
const STEADY_CONNECTIONS = 50;
const [MAX_P99_MS, MAX_GROWTH] = [250, 12];

/**
 * One session sends the costliest legal input of each shape, while another makes small calls at a steady rate. The
 * variable `STALLS` is a regex that picks inputs by their titles.
 */
export const stalls: Scenario = async (own) => {
  const [steady, costly, provider] = [
    own(await startProgram('upstream')),
    own(await startProgram('costly-upstream')),
    own(await startProgram('provider')),
  ];
  const config = costlyConfig({ steady: steady.url, costly: costly.url, provider: provider.url });
  const { gatewayUrl, launcher, pids } = own(await startCallward(config, { workers: 1 }));
  const client = await legacyClient(`${gatewayUrl}/mcp/steady`, await bearerHeader(launcher, 'agent'));
  const small = [client('tools/call', { name: 'echo', arguments: { text: 'steady' } }, 'steady')];
  const gateway = pids['gateway'] ?? 0;

  async function besideSteadyCalls(send: () => Promise<unknown>) {
    // New connections each time, as the gateway closes those that stay unused.
    const crowd = own(await openLoop(gatewayUrl, STEADY_CONNECTIONS));
    const [cpuBefore, sending] = [ownCpuMs(gateway), { over: false }];
    const steadily = async () => {
      while (!sending.over) await crowd.send(small, STEADY_PER_SECOND, 0.05);
    };
    await Promise.all([steadily(), send().finally(() => (sending.over = true))]);
    // The steady calls that still wait are answered before this one.
    await fire([gatewayUrl], small, 1).catch(() => undefined);
    await crowd.send(small, STEADY_PER_SECOND, 0.05);
    const { served, refused } = crowd.take();
    const cpuMs = ownCpuMs(gateway) - cpuBefore;
    crowd.stop();
    const p99 = served.sort((a, b) => a - b)[Math.floor(served.length * 0.99)] ?? Infinity;
    return { cpuMs, refused: refused.length, p99 };
  }

  console.log(`\n### One costly call beside a steady session

Targets: none refused, a p99 under ${MAX_P99_MS} ms, and at most ${MAX_GROWTH} times the CPU for ten times the size.

| Input | MB | Refused | p99, ms | Gateway CPU, ms | For ten times the size | Targets |
|---|--:|--:|--:|--:|--:|---|`);
  const chosen = new RegExp(process.env['STALLS'] ?? '');
  for (const input of costlyInputs(
    await openAgent(launcher, 'agent'),
    await bearerHeader(launcher, 'agent'),
  )) {
    if (!chosen.test(input.title)) continue;
    const bytes = scaled(input.bytes);
    await fire([gatewayUrl], [input.shot(bytes / 100)], 1);
    // Each is signed just before it is sent, as an envelope is valid for only 30 s.
    const tenths = await besideSteadyCalls(async () => {
      for (let n = 0; n < 10; n++) await fire([gatewayUrl], [input.shot(bytes / 10)], 1);
    });
    const shot = input.shot(bytes);
    const { cpuMs, p99, ...whole } = await besideSteadyCalls(() => fire([gatewayUrl], [shot], 1));
    const [refused, growth] = [tenths.refused + whole.refused, (10 * cpuMs) / tenths.cpuMs];
    const met = refused === 0 && p99 < MAX_P99_MS && growth <= MAX_GROWTH;
    const cells = [(bytes / 1e6).toFixed(1), refused, p99.toFixed(0), cpuMs, `${growth.toFixed(1)}×`];
    console.log(`| ${input.title} | ${cells.join(' | ')} | ${met ? 'met' : 'missed'} |`);
  }
};
