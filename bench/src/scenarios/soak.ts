import { type Launcher, openBearerSession, openSession, revokeSession } from '#client';
import { agentOf } from '../harness/agent.ts';
import { startCallward } from '../harness/callward.ts';
import { guardedNotes } from '../harness/guarded-notes.ts';
import { fire, post, type Shot } from '../harness/load.ts';
import { legacyClient, modernClient } from '../harness/mcp-client.ts';
import { nextNote, NOTES_CONTEXT } from '../harness/notes.ts';
import { startProgram } from '../harness/programs.ts';
import { lasting } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';
import { usageOf } from '../harness/usage.ts';

const PER_SECOND = Number(process.env['BENCH_SOAK_RATE'] ?? 1500);
const [READINGS, READING_SECONDS, GENERATION_SECONDS] = [10, lasting(60).seconds, lasting(10).seconds];
const CALLS_A_PAIR = 300;

const CHAT = JSON.stringify({
  model: 'm',
  stream: true,
  messages: [{ role: 'user', content: 'Some words of a conversation.\n'.repeat(300) }],
  tools: [{ type: 'function', function: { name: 'notes__echo' } }],
});

/** A signed session and a bearer session, and for each endpoint a way to prepare a call. */
async function openPair(launcher: Launcher, context: string) {
  const terms = { context, expiresAt: new Date(Date.now() + 120_000) };
  const [signed, bearer] = await Promise.all([
    openSession(launcher, terms),
    openBearerSession(launcher, terms),
  ]);
  const agent = agentOf(signed);
  const headers = { authorization: `Bearer ${bearer.bearerToken}` };
  const mcp = [
    await legacyClient(`${launcher.url}/mcp`, headers),
    modernClient(`${launcher.url}/mcp`, headers),
  ];
  const ask = (args: object, expected: string) => ({
    request: post('/v1/evaluate', JSON.stringify({ tool_name: 'shell.run', args }), headers),
    expected,
  });
  const chat = {
    request: post('/llm/model/chat/completions', CHAT, { ...headers, accept: 'text/event-stream' }),
    expected: '[DONE]',
  };
  const oneOfEach = (): Shot[] => {
    const { args, expected } = nextNote(200);
    return [
      ...agent.shots(1, 'notes.echo', 200),
      ...mcp.map((shot) => shot('tools/call', { name: 'notes__echo', arguments: args }, expected)),
      ask(args, '"allowed":true'),
      ask({ path: '/etc/passwd' }, '"allowed":false'),
      chat,
    ];
  };
  return { ids: [signed.sessionId, bearer.sessionId], oneOfEach };
}

/** Ten minutes through every endpoint. Every 10 s new sessions take over; half of the old are revoked, and half expire. */
export const soak: Scenario = async (own) => {
  const [upstream, provider] = [own(await startProgram('upstream')), own(await startProgram('provider'))];
  const limited = { ...NOTES_CONTEXT, name: 'limited', rate_limit: { calls: 1000, per_seconds: 60 } };
  const prices = { m: { input: 100, output: 400 } };
  const config = guardedNotes(upstream.url);
  const chain = {
    verdict: 'audit',
    sequence: { window_seconds: 60, steps: [{ match: 'notes.*' }, { match: 'mail.*' }] },
  };
  const { launcher, gatewayUrl, pids } = own(
    await startCallward({
      ...config,
      contexts: [NOTES_CONTEXT, limited],
      policies: config.policies.map((policy) => ({ ...policy, rules: [...policy.rules, chain] })),
      providers: { model: { api: 'openai', url: provider.url, api_key: 'sk-of-the-benchmark', prices } },
    }),
  );

  async function generation(): Promise<Float64Array> {
    const calls = PER_SECOND * GENERATION_SECONDS;
    const pairs = await Promise.all(
      Array.from({ length: Math.ceil(calls / CALLS_A_PAIR) }, (_, n) =>
        openPair(launcher, n % 4 ? 'agent' : 'limited'),
      ),
    );
    const shots: Shot[] = [];
    while (shots.length < calls) shots.push(...pairs.flatMap(({ oneOfEach }) => oneOfEach()));
    const latencies = await fire([gatewayUrl], shots, 32, PER_SECOND);
    await Promise.all(
      pairs.flatMap(({ ids }, n) => (n % 2 ? ids.map((id) => revokeSession(launcher, id)) : [])),
    );
    return latencies;
  }

  const names = Object.keys(pids);
  console.log(`\n### Soak at ${PER_SECOND} calls a second: memory in MB\n`);
  console.log(
    `| Minute | Calls | Worst p99 ms | ${names.join(' | ')} |\n|${'--:|'.repeat(names.length + 3)}`,
  );
  const startedAt = performance.now();
  for (let reading = 1; reading <= READINGS; reading++) {
    let [calls, p99] = [0, 0];
    while (performance.now() < startedAt + reading * READING_SECONDS * 1000) {
      const latencies = await generation();
      calls += latencies.length;
      p99 = Math.max(p99, latencies[Math.floor(latencies.length * 0.99)] ?? 0);
    }
    const usage = usageOf(pids);
    const memory = names.map((name) => usage[name]?.memoryMb.toFixed(0) ?? 'died');
    const minute = (reading * READING_SECONDS) / 60;
    console.log(`| ${[minute.toFixed(1), calls, p99.toFixed(1), ...memory].join(' | ')} |`);
  }
};
