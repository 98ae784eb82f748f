import { send } from '#client';
import { startCallward } from '../harness/callward.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';
import { usageOf } from '../harness/usage.ts';

const CALLS_PER_SESSION = 100;

// Each session's first event opens it. The rows go straight in, far past any number that the audit writer will use.
const FILL = `INSERT INTO events (seq, time, id, workspace, type, session_id, tool_name, verdict, body)
  SELECT 1e9 + n, now(), id, 'default', type, session_id, tool_name, 'audit',
    row_to_json((SELECT event FROM (SELECT id, type, now() AS time, 'default' AS workspace, session_id, 'agent' AS scp,
      'signed' AS door, id AS call_id, tool_name, 'mcp' AS stage, 'audit' AS verdict, 'no rule matched' AS reason,
      1 AS cost_cents, repeat('0', 64) AS payload_digest, repeat('A', 88) AS signature) event))
  FROM (SELECT n, lpad(to_hex(n), 32, '0')::uuid AS id, 's' || n / ($2 + 1) AS session_id, 'crm.tool_' || n % 200 AS tool_name,
      CASE WHEN n % ($2 + 1) = 0 THEN 'SessionCreated' ELSE 'ToolCallAuthorized' END AS type
    FROM generate_series(0, $1::integer / $2::integer * ($2 + 1) - 1) n) rows`;

const RULES = Array.from({ length: 100 }, (_, n) => ({
  tool_name_glob: `crm.tool_${n}`,
  verdict: n % 10 ? 'audit' : 'deny',
}));
const CAP = { verdict: 'cap_cost', cap_cost_cents: 80 };

/** Replays a tenth of a million recorded calls and then all. The memory of `control` should be the same for both. */
export const backtest: Scenario = async (own) => {
  const callward = own(
    await startCallward(
      { contexts: [{ name: 'agent', capabilities: [{ tool_pattern: '*' }] }] },
      { separateProcesses: true },
    ),
  );
  const calls = scaled(1_000_000);
  await callward.postgres.query(FILL, [calls, CALLS_PER_SESSION]);
  await callward.postgres.query('ANALYZE events');
  const control = () => usageOf(callward.pids)['control'] ?? { cpuMs: 0, memoryMb: 0 };

  async function replay(title: string, limit: number, rules: object[]) {
    const init = {
      token: callward.adminToken,
      method: 'POST',
      body: JSON.stringify({ policy: { rules }, limit }),
    };
    const [before, startedAt] = [control(), performance.now()];
    let peakMb = before.memoryMb;
    const sampling = setInterval(() => (peakMb = Math.max(peakMb, control().memoryMb)), 250);
    const response = await send(callward.controlUrl, '/api/workspace/firewall/backtest/stream', init);
    const text = await response.text().finally(() => clearInterval(sampling));
    if (!text.includes(`{"report":{"total":${limit},`))
      throw new Error(`the backtest failed: ${text.slice(-300)}`);
    const rate = Math.round((limit * 1000) / (performance.now() - startedAt));
    const cpu = Math.round(((control().cpuMs - before.cpuMs) * 1000) / limit);
    console.log(
      `| ${title} | ${limit} | ${rate} | ${cpu} | ${Math.round(before.memoryMb)} | ${Math.round(peakMb)} |`,
    );
  }

  console.log(
    '\n| Backtest | Calls | Calls/s | control: CPU µs a call | MB before | MB at most |\n|---|---|---|---|---|---|',
  );
  await replay('100 rules', calls / 10, RULES);
  await replay('100 rules', calls, RULES);
  await replay('100 rules and a cap', calls, [...RULES, CAP]);
};
