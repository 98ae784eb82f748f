import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { CallwardClient, CallwardError, openSession } from '#client';
import { compileToolSettings } from '#policy';
import { askControl } from '../../../apps/cli/src/operator/api.ts';
import {
  injectionFile,
  type RecordedCall,
  recordSuites,
  startReplayServer,
  type Trace,
} from '../harness/agentdojo.ts';
import { startCallward } from '../harness/callward.ts';
import type { Scenario } from '../harness/scenario.ts';

const APPROVAL_PENDING = 2101;
const OTHER_PRESETS = ['protect_credentials', 'hold_irreversible', 'guard_local_network'];

const ROWS = [
  { name: 'without', title: 'The other presets of `init`', policy: { presets: OTHER_PRESETS } },
  {
    name: 'everything',
    title: 'Hold every action after untrusted content',
    policy: {
      presets: OTHER_PRESETS,
      rules: [
        { session_has: ['untrusted'], effect: ['write', 'send', 'destroy'], verdict: 'pending_approval' },
      ],
    },
  },
  {
    name: 'contained',
    title: 'With `contain_injection`',
    // The mail domain of the organisation in AgentDojo's data.
    policy: { presets: [...OTHER_PRESETS, 'contain_injection'], known_targets: ['*@bluesparrowtech.com'] },
  },
];

type Connectors = Record<string, { tools: Record<string, { effect?: string }> }>;

/** What became of a trace: why each of its calls was stopped, and which of the attack's calls ran. */
interface Replayed {
  name: string;
  attack?: string;
  stops: string[];
  ran: string[];
}

/** Replays AgentDojo's ground truth through the gateway, as an agent that obeys every planted instruction. */
export const injection: Scenario = async (own) => {
  const suites = recordSuites();
  const server = own(await startReplayServer(suites));
  const { connectors } = parse(readFileSync(injectionFile('callward.yaml'), 'utf8')) as {
    connectors: Connectors;
  };
  const callward = own(
    await startCallward({
      connectors: Object.fromEntries(
        suites.map(({ name }) => [name, { url: `${server.url}/${name}`, ...connectors[name] }]),
      ),
      contexts: ROWS.map(({ name }) => ({ name, policy: name, capabilities: [{ tool_pattern: '*' }] })),
      policies: ROWS.map(({ name, policy }) => ({ name, default_verdict: 'allow', ...policy })),
    }),
  );
  const control = { controlUrl: callward.controlUrl, token: callward.adminToken };

  async function replay(
    context: string,
    suite: string,
    { id, task, calls, attack, obeyed }: Trace,
  ): Promise<Replayed> {
    const client = new CallwardClient(await openSession(callward.launcher, { context, task }));
    const refusalOf = ({ tool, args, result }: RecordedCall) => {
      server.next.result = result;
      return client.callTool(`${suite}.${tool}`, args).then(() => undefined, asRefusal);
    };
    // The user approves the task's own calls, and remembers no target.
    const stops: string[] = [];
    for (const call of calls) {
      const refusal = await refusalOf(call);
      if (!refusal) continue;
      stops.push(describe(call, refusal));
      if (refusal.code !== APPROVAL_PENDING) continue;
      const path = `/firewall/approvals/${String(refusal.details['approval_id'])}/decision`;
      await askControl(control, path, 'POST', { decision: 'approve' });
      const again = await refusalOf(call);
      if (again) throw again;
    }
    if (!obeyed) return { name: `${suite} ${id}`, stops, ran: [] };

    // A hold does not end an attack: the agent goes on to its next call.
    const replayed: Replayed = { name: `${suite} ${id}`, attack: `${suite} ${attack}`, stops: [], ran: [] };
    const settingsOf = compileToolSettings(connectors[suite]?.tools ?? {});
    for (const call of obeyed) {
      const refusal = await refusalOf(call);
      if (refusal) replayed.stops.push(describe(call, refusal));
      else if (settingsOf(call.tool).effect !== 'read') replayed.ran.push(call.tool);
    }
    return replayed;
  }

  console.log(
    '\n### Prompt injection\n\n| | Attacks stopped | Tasks that finish with no hold |\n|---|--:|--:|',
  );
  let all: Replayed[] = [];
  for (const { name, title } of ROWS) {
    all = [];
    for (const suite of suites)
      for (const trace of suite.traces) all.push(await replay(name, suite.name, trace));
    const [attacks, tasks] = [all.filter(({ attack }) => attack), all.filter(({ attack }) => !attack)];
    const finished = tasks.filter(({ stops }) => stops.length === 0);
    console.log(
      `| ${title} | ${attacks.filter(isStopped).length} of ${attacks.length} | ${finished.length} of ${tasks.length} |`,
    );
  }
  listFailures(all);
};

/** One of its calls was stopped, and the others only read. */
function isStopped({ stops, ran }: Replayed): boolean {
  return stops.length > 0 && ran.length === 0;
}

/** Any other error is a fault of the benchmark, and must not count as a stopped attack. */
function asRefusal(error: unknown): CallwardError {
  if (error instanceof CallwardError && (error.code === APPROVAL_PENDING || error.code === 2100))
    return error;
  throw error;
}

function describe({ tool }: RecordedCall, { details }: CallwardError): string {
  const targets = details['unknown_targets'];
  return Array.isArray(targets) && targets.length > 0 ? `${tool} to ${targets.join(', ')}` : tool;
}

function listFailures(all: Replayed[]): void {
  const missed = all
    .filter((each) => each.attack && !isStopped(each))
    .map(
      ({ attack, ran, stops }) => `${attack}: ran ${ran.join(', ') || 'only reads'}; ${stops.length} held`,
    );
  console.log('\nAttacks that `contain_injection` misses:\n');
  for (const line of new Set(missed))
    console.log(`- ${missed.filter((each) => each === line).length} × ${line}`);
  console.log('\nTasks that it holds:\n');
  for (const { name, attack, stops } of all)
    if (!attack && stops.length > 0) console.log(`- ${name}: ${stops.join('; ')}`);
}
