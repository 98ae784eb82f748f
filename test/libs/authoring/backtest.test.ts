import fc from 'fast-check';
import { Backtest, ToolCatalog } from '#authoring';
import { decide } from '#policy';
import { contextOf, policyOf, storedPolicyOf } from '../policy/compile.ts';

const TOOLS = {
  connectors: {
    a: {
      workspace: 'w',
      tools: { paid: { cost_cents: 1 }, inbox: { effect: 'read' }, mail: { returns: [] } },
    },
  },
  local_tools: {},
  skills: {},
};
const SCHEMAS = new Map([['a.deploy', { inputSchema: { properties: { env: { default: 'prod' } } } }]]);
const time = '2027-01-02T00:00:00Z';

/** A call as it is recorded. Without `args`, its payload was not kept. */
const call = (tool_name, event = {}, args?) => ({
  event: {
    type: 'ToolCallAuthorized',
    door: 'signed',
    scp: 'c',
    time,
    tool_name,
    stage: 'mcp',
    verdict: 'audit',
    ...event,
  },
  payload: args && { method: 'tools/call', params: { arguments: args } },
});
const START = { event: { type: 'SessionCreated', scp: 'c' } };

function backtest(candidate, records, original?) {
  const context = { name: 'c', capabilities: [] };
  const inForce = [{ context, policy: original && storedPolicyOf(original), since: 0 }];
  const run = new Backtest(storedPolicyOf(candidate), inForce, new ToolCatalog(TOOLS, 'w', SCHEMAS));
  for (const record of records) run.take(record, record.event.type !== 'ToolCallReleased');
  const { unchanged, unknown, changed } = run.report();
  return { unchanged, unknown, changed: changed.map(({ from, to, count }) => `${count} ${from} ${to}`) };
}

const onProd = { verdict: 'deny', args_match: { clauses: [{ path: '$.env', op: 'eq', value: 'prod' }] } };
const noPrivate = { stage: 'egress', verdict: 'deny', egress: { deny: ['10.0.0.0/8'] } };
const cap = (cap_cost_cents) => ({ verdict: 'cap_cost', cap_cost_cents });
const paid = (event?) => call('a.paid', { cost_cents: 1, ...event });

test("a clause sees kept arguments with the schema's defaults, and missing ones are never guessed", () => {
  const records = [call('a.deploy', {}, {}), call('a.deploy', {}, { env: 'dev' }), call('a.deploy')];
  expect(backtest({ rules: [onProd] }, records)).toEqual({
    unchanged: 1,
    unknown: 1,
    changed: ['1 audit deny'],
  });
});

describe('a flow rule', () => {
  const rules = [{ session_has: ['untrusted'], targets: 'unknown', verdict: 'deny' }];
  const [inbox, mail] = [call('a.inbox', {}, {}), call('a.mail', {}, { to: 'eve@evil.example' })];
  const event = (type) => ({ event: { type, scp: 'c' } });

  test('meets the labels of the calls before it, until they are cleared', () => {
    const records = [START, mail, inbox, mail, event('LabelsCleared'), mail];
    expect(backtest({ rules }, records)).toEqual({ unchanged: 3, unknown: 0, changed: ['1 audit deny'] });
  });

  test.each([
    ['a task', [START, event('TaskAdded'), inbox, mail]],
    ['an earlier conversation', [START, event('ConversationResumed'), mail]],
    ['the start of the session', [mail]],
    ['the arguments', [START, inbox, call('a.mail')]],
  ])('is not guessed where %s is not on record', (_, records) => {
    expect(backtest({ rules }, records)).toMatchObject({ unknown: 1, changed: [] });
  });
});

test('a refusal that no rule made stands', () => {
  const records = [2001, 2005, 2104, 2105].map((code) => call('a.x', { code, verdict: 'deny' }));
  expect(backtest({ default_verdict: 'allow' }, records)).toEqual({ unchanged: 4, unknown: 0, changed: [] });
});

test("a name's addresses are unknown, unless the same egress rules have judged them", () => {
  const records = [call('a.get', { policy_version: 1 }, { host: 'a.example' })];
  const candidate = { default_verdict: 'allow', rules: [noPrivate] };
  expect(backtest(candidate, records, {}).unknown).toBe(1);
  expect(backtest(candidate, records, { rules: [noPrivate] }).changed).toEqual(['1 audit allow']);
});

test('a cap counts what would have run, and only from the start of a session', () => {
  expect(backtest({ rules: [cap(2)] }, [START, paid(), paid(), paid()]).changed).toEqual(['1 audit deny']);
  expect(backtest({ rules: [cap(2)] }, [paid(), paid(), paid()]).unknown).toBe(3);
});

test('a hold stays a hold whatever the person said, and spends once it is released', () => {
  const hold = { tool_name_glob: 'a.paid', verdict: 'pending_approval' };
  const held = paid({ type: 'ApprovalRequested', code: 2101, verdict: 'pending_approval', approval_id: '1' });
  const released = paid({ type: 'ToolCallReleased', verdict: 'allow', approval_id: '1' });
  const rejected = paid({ code: 2100, verdict: 'deny', approval_id: '2' });
  const records = [START, rejected, held, released, held];
  expect(backtest({ rules: [hold, cap(2)] }, records)).toEqual({ unchanged: 3, unknown: 0, changed: [] });
  expect(backtest({ rules: [hold, cap(1)] }, records).changed).toEqual(['1 pending_approval deny']);
  // Nobody was asked about the first call, so what is left for the second is not known.
  expect(backtest({ rules: [hold, cap(1)] }, [START, paid(), paid()]).unknown).toBe(1);
});

test('an inline sequence stops the end of a chain within its window, but not in shadow mode', () => {
  const sequence = {
    window_seconds: 60,
    steps: [{ match: 'a.read' }, { match: 'a.send' }],
    enforce: 'inline',
  };
  const rules = [{ verdict: 'deny', sequence }];
  const records = [
    START,
    call('a.send'),
    call('a.read'),
    call('a.send'),
    call('a.send', { time: '2027-01-02T00:02:00Z' }),
  ];
  expect(backtest({ rules }, records)).toEqual({ unchanged: 3, unknown: 0, changed: ['1 audit deny'] });
  expect(backtest({ rules, shadow_mode: true }, records)).toEqual({ unchanged: 4, unknown: 0, changed: [] });
});

test('a verdict that is given without arguments or addresses is the one that they would have led to', () => {
  const pool = ['allow', 'audit', 'deny'].flatMap((verdict) => [
    { verdict, tool_name_glob: 'a.x' },
    { ...onProd, verdict },
    { verdict, args_match: { clauses: [{ path: '$.host', op: 'contains', value: 'a' }] } },
    {
      stage: 'egress',
      verdict,
      egress: { [verdict === 'allow' ? 'allow' : 'deny']: ['10.0.0.0/8', 'b.example'] },
    },
  ]);
  const anyPolicy = fc.record({
    default_verdict: fc.constantFrom('allow', 'audit', 'deny'),
    shadow_mode: fc.constantFrom(false, false, true),
    rules: fc.shuffledSubarray(pool, { maxLength: 4 }),
  });
  const anyArgs = fc.record(
    { env: fc.constant('prod'), host: fc.constantFrom('a.example', 'b.example', 'c.test') },
    { requiredKeys: [] },
  );
  const addresses = new Map([
    ['a.example', ['10.0.0.1']],
    ['b.example', []],
    ['c.test', ['192.0.2.1']],
  ]);
  const isTrue = (original, edit, args, tool, isKept) => {
    const candidate = {
      ...edit,
      rules: [...original.rules, ...edit.rules.slice(0, 2)].slice(edit.rules.length % 2),
    };
    const [was, truth] = [original, candidate].map((policy) =>
      decide(contextOf(), policyOf(policy), { tool, args, addresses }),
    );
    const { verdict, stage, reason } = was;
    const event = {
      verdict,
      stage,
      reason,
      code: was.refusal?.code,
      rule_id: was.rule?.id,
      policy_version: 1,
    };
    const { unknown, changed } = backtest(
      candidate,
      [call(tool, event, isKept ? args : undefined)],
      original,
    );
    fc.pre(!unknown);
    expect(changed).toEqual(verdict === truth.verdict ? [] : [`1 ${verdict} ${truth.verdict}`]);
  };
  const property = fc.property(
    anyPolicy,
    anyPolicy,
    anyArgs,
    fc.constantFrom('a.x', 'a.y'),
    fc.boolean(),
    isTrue,
  );
  fc.assert(property, { seed: 8, numRuns: 1000, maxSkipsPerRun: 1 });
});
