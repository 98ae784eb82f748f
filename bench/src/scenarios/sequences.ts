import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '@nats-io/transport-node';
import { connectionOptions } from '#bus';
import { type AuditEvent, createEvent, newId, partitionSubject, publicMatchSubject } from '#events';
import { openAgent } from '../harness/agent.ts';
import { startCallward } from '../harness/callward.ts';
import { fire } from '../harness/load.ts';
import { startProgram } from '../harness/programs.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';
import { usageOf } from '../harness/usage.ts';

const SESSIONS = 100;
const CONNECTIONS = 32;
const WAVES = 10;

/** Each read moves all twenty chains on. An upload after three reads completes the first. */
const RULES = Array.from({ length: 20 }, (_, n) => ({
  verdict: 'audit',
  sequence: {
    window_seconds: 600,
    steps: [
      { match: 'notes.*', min_count: 3 + (n % 4) },
      ...(n === 0 ? [{ match: 'upload.*' }] : [{ match: `*.export${n}` }, { match: '*', egress: true }]),
    ],
  },
}));

/** The matcher under 20 sequence rules: its rate beside the gateway's, its delay, and its memory. */
export const sequences: Scenario = async (own) => {
  const { url } = own(await startProgram('upstream'));
  const callward = own(
    await startCallward(
      {
        connectors: { notes: { url }, upload: { url } },
        contexts: [{ name: 'agent', capabilities: [{ tool_pattern: '*' }] }],
        policies: [{ name: 'twenty', is_default: true, rules: RULES }],
      },
      { separateProcesses: true },
    ),
  );
  const nats = await connect(connectionOptions(callward.natsUrl));
  own({ stop: () => nats.close() });
  const agents = await Promise.all(
    Array.from({ length: SESSIONS }, () => openAgent(callward.launcher, 'agent')),
  );
  const pid = callward.pids['sequence-matcher'] ?? NaN;
  const usage = () => usageOf({ matcher: pid })['matcher'] ?? { cpuMs: NaN, memoryMb: NaN };

  const heard: { match: AuditEvent; at: number }[] = [];
  nats.subscribe(publicMatchSubject('default'), {
    callback: (_, message) => void heard.push({ match: message.json(), at: Date.now() }),
  });
  async function untilHeard(count: number) {
    for (const end = Date.now() + 60_000; heard.length < count; await sleep(2)) {
      if (Date.now() > end) throw new Error(`only ${heard.length} of ${count} matches came`);
    }
    return heard.splice(0);
  }
  /** Rounds of one call by each session. The last round, and every `period`th before it, is of uploads. */
  const rounds = (count: number, period: number) =>
    Array.from({ length: count }, (_, n) =>
      (count - 1 - n) % period === 0 && n > 3 ? 'upload.echo' : 'notes.echo',
    );
  async function play(tools: string[], perSecond?: number) {
    const shots = tools.flatMap((tool) => agents.flatMap((agent) => agent.shots(1, tool, 200)));
    const startedAt = performance.now();
    await fire([callward.gatewayUrl], shots, CONNECTIONS, perSecond);
    const matches = tools.filter((tool) => tool === 'upload.echo').length * SESSIONS;
    return { calls: shots.length, rate: (shots.length * 1000) / (performance.now() - startedAt), matches };
  }

  await untilHeard((await play(rounds(50, 10))).matches);
  process.kill(pid, 'SIGSTOP');
  const filled = await play(rounds(scaled(600), 50)).finally(() => process.kill(pid, 'SIGCONT'));
  const [resumedAt, before] = [performance.now(), usage()];
  const [{ match }] = (await untilHeard(filled.matches)) as [(typeof heard)[0]];
  const rate = (filled.calls * 1000) / (performance.now() - resumedAt);
  const cpu = ((usage().cpuMs - before.cpuMs) * 1000) / filled.calls;

  await sleep(scaled(5000));
  const paced = await play(rounds(scaled(300), 5), filled.rate / 2);
  const delays = (await untilHeard(paced.matches)).map(({ match, at }) => at - timeOf(match.call_id));
  const percentile = (share: number) => delays.sort((a, b) => a - b)[Math.floor(delays.length * share)];

  // These sessions are not in the gateways' state, just as ones that have ended.
  const memory: string[] = [];
  const { policy_id, policy_version } = match;
  for (let wave = 0; wave < WAVES; wave++) {
    for (let sent = 0; sent < scaled(100_000) / WAVES; sent++) {
      const session_id = crypto.randomUUID();
      const call = { workspace: 'default', session_id, call_id: newId(), tool_name: 'notes.echo' };
      const event = createEvent({ type: 'ToolCallAuthorized', ...call, policy_id, policy_version });
      nats.publish(partitionSubject(session_id), JSON.stringify(event));
      if (sent % 100 === 99) await sleep(60);
    }
    memory.push(usage().memoryMb.toFixed(0));
  }

  console.log(`
### Sequences: 20 rules, ${SESSIONS} sessions

| | |
|---|---|
| Gateway, calls/s | ${filled.rate.toFixed(0)} |
| Matcher on the prefilled stream, calls/s | ${rate.toFixed(0)} (${(rate / filled.rate).toFixed(1)} times; ${cpu.toFixed(0)} CPU µs a call) |
| From decision to published match at ${paced.rate.toFixed(0)} calls/s, ms | p50 ${percentile(0.5)}, p99 ${percentile(0.99)} |
| Matcher's memory after each tenth of ${scaled(100_000)} passing sessions, MB | ${memory.join(', ')} |`);
};

/** A call's id begins with the millisecond of its decision. */
function timeOf(callId = ''): number {
  return parseInt(callId.slice(0, 8) + callId.slice(9, 13), 16);
}
