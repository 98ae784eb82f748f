import { setTimeout as sleep } from 'node:timers/promises';
import { Pool, request } from 'undici';
import { startCallward } from '../harness/callward.ts';
import { compare, report } from '../harness/compare.ts';
import { post } from '../harness/load.ts';
import { startProgram } from '../harness/programs.ts';
import { rulesThatMiss } from '../harness/rules.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';
import { usageOf } from '../harness/usage.ts';

const PATH = '/llm/model/chat/completions';
const CONNECTIONS = 32;
const LOADS = [
  { title: 'short requests', turns: 1, stream: false, calls: 10_000 },
  {
    title: 'a 200 KB conversation, and a streamed reply of 50 pieces',
    turns: 200,
    stream: true,
    calls: 2000,
  },
];

function bodyOf(turns: number, stream: boolean): string {
  const messages = Array.from({ length: turns }, () => ({
    role: 'user',
    content: 'Some words of a conversation.\n'.repeat(32),
  }));
  const tools = ['read', 'write', 'find'].map((name) => ({
    type: 'function',
    function: { name: `notes__${name}` },
  }));
  return JSON.stringify({ model: 'm', stream, messages, tools });
}

/** The relay, with prices and a 100-rule policy, beside a bare proxy. Then its memory under open streams. */
export const llm: Scenario = async (own) => {
  const provider = own(await startProgram('provider'));
  const proxy = own(await startProgram('pass-through', { url: provider.url }));
  const callward = own(
    await startCallward({
      providers: {
        model: {
          api: 'openai',
          url: provider.url,
          api_key: 'sk-of-the-benchmark',
          prices: { m: { input: 100, output: 400 } },
        },
      },
      contexts: [{ name: 'agent', capabilities: [{ tool_pattern: 'notes.*' }] }],
      policies: [{ name: 'hundred', is_default: true, rules: rulesThatMiss(100, 'notes') }],
    }),
  );
  const opened = await request(`${callward.gatewayUrl}/v1/seal/sessions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${callward.adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ auth: 'bearer', security_context: 'agent' }),
  });
  const { bearer_token: token } = (await opened.body.json()) as { bearer_token: string };
  const headersOf = (stream: boolean) => ({
    authorization: `Bearer ${token}`,
    accept: stream ? 'text/event-stream' : 'application/json',
  });

  for (const { title, turns, stream, calls } of LOADS) {
    const shot = {
      request: post(PATH, bodyOf(turns, stream), headersOf(stream)),
      expected: stream ? '[DONE]' : '"stop"',
    };
    const shots = (count: number) => Array.from({ length: count }, () => shot);
    const contenders = [
      {
        name: 'bare proxy',
        urls: [proxy.url],
        pids: { proxy: proxy.pid, provider: provider.pid },
        prepare: shots,
      },
      callward.contender('Callward', shots, { provider: provider.pid }),
    ];
    report(`LLM relay: ${title}`, await compare(contenders, scaled(calls), CONNECTIONS));
  }

  const memory = () => usageOf({ gateway: callward.pids['gateway'] ?? 0 })['gateway']?.memoryMb.toFixed(0);
  const pool = new Pool(callward.gatewayUrl);
  own({ stop: () => pool.destroy() });
  const [streams, body, readings] = [scaled(1000), bodyOf(20, true), [memory()]];
  for (let open = 0; open < streams; open++) {
    const reply = await pool.request({
      method: 'POST',
      path: `${PATH}?endless`,
      headers: headersOf(true),
      body,
    });
    if (reply.statusCode !== 200) throw new Error(await reply.body.text());
    reply.body.on('error', () => undefined).resume();
  }
  for (let reading = 0; reading < 5; reading++) readings.push(await sleep(scaled(5000)).then(memory));
  console.log(`\n### LLM relay: ${streams} open streams of 20 KB requests, ten pieces a second each\n`);
  console.log(
    `The gateway's memory in MB, before and then every ${scaled(5000) / 1000} s: ${readings.join(', ')}`,
  );
};
