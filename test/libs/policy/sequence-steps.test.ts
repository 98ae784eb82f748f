import { compileSequences, decide, sequenceProblems, stepSequences } from '#policy';
import { contextOf, storedPolicyOf } from './compile.ts';

const ruleOf = (steps, sequence = {}, rule = {}) => ({
  verdict: 'deny',
  sequence: { window_seconds: 60, steps, ...sequence },
  ...rule,
});
const compile = (...rules) => compileSequences(storedPolicyOf({ rules }).rules);

test.each([
  [{}, 1],
  [{ hasDestination: false }, 0],
  [{ stage: 'response' }, 0],
  [{ skill: 'notes' }, 0],
  [{ time: 60_001 }, 0],
])('a last call with %j completes %i chains', (change, count) => {
  const steps = [{ match: 'read' }, { match: 'send', egress: true }];
  const sequences = compile(ruleOf(steps, {}, { skill_name_glob: 'mail' }));
  const read = { id: 'a', time: 0, stage: 'mcp', tool: 'read', skill: 'mail', hasDestination: true };
  const { progress, moved } = stepSequences(sequences, {}, read);
  expect(moved).toBe(true);
  expect(stepSequences(sequences, progress, { ...read, tool: 'other' }).moved).toBe(false);
  const send = { ...read, id: 'b', time: 60_000, tool: 'send', ...change };
  expect(stepSequences(sequences, progress, send).matches).toHaveLength(count);
});

test('a step is met only once it has all its calls', () => {
  const sequences = compile(ruleOf([{ match: 't', min_count: 2 }]));
  const call = { id: 'a', time: 0, stage: 'mcp', tool: 't', hasDestination: false };
  const first = stepSequences(sequences, {}, call);
  const second = stepSequences(sequences, first.progress, { ...call, id: 'b' });
  expect([first.matches, second.matches]).toMatchObject([[], [{ callIds: ['a', 'b'] }]]);
});

test('each sequence has progress of its own, which moving its rule does not lose', () => {
  const [a, b] = ['a', 'b'].map((match) => ruleOf([{ match, min_count: 2 }]));
  const keysOf = (...rules) => compile(...rules).map(({ key }) => key);
  expect(new Set(keysOf(a, a, a, b)).size).toBe(4);
  expect(keysOf(a, b)).toEqual(keysOf(b, a).toReversed());
});

test('actions keep their targets, and only a target that the config lacks is a problem', () => {
  const actions = [
    { type: 'webhook', name: 'alerts' },
    { type: 'halt_connector', connector: 'crm' },
  ];
  const rule = ruleOf([{ match: 'a', min_count: 2 }], { actions });
  expect(compile(rule)[0].actions).toEqual(['webhook:alerts', 'halt_connector:crm']);
  const missing = (webhooks, connectors) =>
    sequenceProblems([null, { verdict: 'deny' }, rule], { webhooks, connectors }).map(({ path }) =>
      path.at(-1),
    );
  expect(missing(['alerts'], ['crm'])).toEqual([]);
  expect(missing(['crm'], ['alerts'])).toEqual(['name', 'connector']);
});

test('an inline sequence may hold a call for approval', () => {
  const rule = ruleOf([{ match: 'a', min_count: 2 }], { enforce: 'inline' }, { verdict: 'pending_approval' });
  expect(compile(rule)).toMatchObject([{ inline: true }]);
});

test('the rate limits of two capabilities count their calls apart', () => {
  const rate_limit = { calls: 1, per_seconds: 60 };
  const context = contextOf({
    capabilities: ['a', 'b'].map((tool_pattern) => ({ tool_pattern, rate_limit })),
  });
  const idOf = (tool) => decide(context, undefined, { tool, args: {} }).rateLimits[0].id;
  expect(idOf('a')).not.toBe(idOf('b'));
});
