import fc from 'fast-check';
import { loadConfig } from '#config';
import {
  compileGlob,
  compileSequences,
  endOfProgress,
  policySchema,
  sequenceProblems,
  stepSequences,
} from '#policy';
import { writeConfig } from '../../support/folders.ts';

const compile = (...sequences) => compileSequences(sequences.map((sequence, id) => ({ id, sequence })));
const call = (tool, time, id = `${tool}@${time}`) => ({
  id,
  tool,
  time,
  stage: 'mcp',
  hasDestination: false,
});

/** Every match, as `[rule, call ids]`. The progress goes through JSON, as it does when it is saved. */
function run(sequences, calls) {
  let progress = {};
  const found = calls.flatMap((each) => {
    const stepped = stepSequences(sequences, progress, each);
    progress = JSON.parse(JSON.stringify(stepped.progress));
    return stepped.matches.map(({ sequence, callIds }) => [sequence.rule.id, callIds]);
  });
  return { found, progress };
}

const singleSteps = ({ steps }) => steps.flatMap((step) => Array(step.min_count).fill(step));
const meets = (step, each) => compileGlob(step.match)(each.tool) && (!step.egress || each.hasDestination);

/** Tries every choice of calls. Answers the ids of the calls that complete a chain. */
function bruteForce(sequence, calls) {
  const steps = singleSteps(sequence);
  const choose = (step, at, from, end) =>
    meets(steps[step], calls[at]) &&
    (step === 0
      ? !sequence.window_seconds || end - calls[at].time <= sequence.window_seconds * 1000
      : calls.some((_, earlier) => earlier >= from && earlier < at && choose(step - 1, earlier, from, end)));
  let from = 0;
  return calls.flatMap(({ id, time }, at) => {
    if (!choose(steps.length - 1, at, from, time)) return [];
    from = at + 1;
    return id;
  });
}

test('the step function agrees with a search of every choice of calls, and names a true chain', () => {
  const step = fc.record({
    match: fc.constantFrom('*', 'a.*', '*.x', 'a.x', 'b.y'),
    min_count: fc.integer({ min: 1, max: 3 }),
    egress: fc.constantFrom(false, false, true),
  });
  const sequence = fc.record({
    window_seconds: fc.nat(8),
    steps: fc.array(step, { minLength: 1, maxLength: 3 }),
  });
  const event = fc.tuple(fc.constantFrom('a.x', 'a.y', 'b.x', 'b.y'), fc.nat(2), fc.boolean());
  let matches = 0;
  fc.assert(
    fc.property(
      fc.array(sequence, { minLength: 1, maxLength: 3 }),
      fc.array(event, { maxLength: 22, size: 'max' }),
      (rules, events) => {
        let time = 0;
        const calls = events.map(([tool, gap, hasDestination], at) => ({
          ...call(tool, (time += gap * 1000), String(at)),
          hasDestination,
        }));
        const { found } = run(compile(...rules), calls);
        for (const [id, rule] of rules.entries()) {
          const chains = found.filter(([matched]) => matched === id).map(([, ids]) => ids);
          expect(chains.map((ids) => ids.at(-1))).toEqual(bruteForce(rule, calls));
          const used = chains.flat().map(Number);
          expect(used.every((at, n) => n === 0 || at > used[n - 1])).toBe(true);
          for (const ids of chains) {
            expect(ids).toHaveLength(singleSteps(rule).length);
            expect(
              bruteForce(
                rule,
                ids.map((at) => calls[at]),
              ),
            ).toEqual([ids.at(-1)]);
          }
        }
        matches += found.length;
      },
    ),
    { seed: 4, numRuns: 2000 },
  );
  expect(matches).toBeGreaterThan(2000);
});

test('progress stays bounded, and ends with the window of its newest start', () => {
  const sequences = compile({
    window_seconds: 60,
    steps: [{ match: 'a.*', min_count: 3 }, { match: 'a.*' }, { match: 'b.*' }],
  });
  const after = (count) =>
    run(
      sequences,
      Array.from({ length: count }, (_, n) => call('a.x', 10_000 + n)),
    ).progress;
  expect(JSON.stringify(after(5000))).toHaveLength(JSON.stringify(after(10)).length);
  expect(endOfProgress(sequences, after(10))).toBe(70_009);
});

test("progress outlives a new rule id, and the rule's own glob picks the completing call", () => {
  const rule = { tool_name_glob: 'b.*', sequence: { steps: [{ match: 'a.*' }, { match: '*' }] } };
  const { progress, found } = run(compileSequences([{ id: 1, ...rule }]), [call('a.x', 1), call('c.x', 2)]);
  expect(found).toEqual([]);
  const { matches } = stepSequences(compileSequences([{ id: 9, ...rule }]), progress, call('b.x', 3));
  expect(matches).toMatchObject([{ callIds: ['a.x@1', 'b.x@3'] }]);
});

describe('saving', () => {
  const steps = [{ match: '*' }];

  test.each([
    [{ sequence: { steps: [] } }, 'sequence.steps'],
    [{ sequence: { steps: [{ match: 'a.*.b' }] } }, 'sequence.steps.0.match'],
    [{ sequence: { steps: [{ match: '*', min_count: 0 }] } }, 'sequence.steps.0.min_count'],
    [{ sequence: { steps, window_seconds: -1 } }, 'sequence.window_seconds'],
    [{ sequence: { steps, actions: [{ type: 'webhook' }] } }, 'sequence.actions.0.name'],
    [{ sequence: { steps, enforce: 'inline' } }, 'verdict'],
    [{ sequence: { steps }, stage: 'result' }, 'stage'],
    [{ sequence: { steps }, args_match: { clauses: [{ path: '$.a', op: 'eq', value: 1 }] } }, 'args_match'],
  ])('refuses %j at %s', (rule, path) => {
    const { error } = policySchema.safeParse({ name: 'p', rules: [{ verdict: 'audit', ...rule }] });
    expect(error.issues.map((issue) => issue.path.join('.'))).toEqual([`rules.0.${path}`]);
  });

  test('refuses a policy whose progress could outgrow a message', () => {
    const rules = Array(11).fill({ sequence: { steps: [{ match: '*', min_count: 1000 }] } });
    expect(sequenceProblems(rules, { connectors: [], webhooks: [] })).toMatchObject([{ rule: 10 }]);
  });

  test("the file may name only its own workspace's webhooks and connectors, without needing their secrets", () => {
    const load =
      (...actions) =>
      () =>
        loadConfig(
          writeConfig({
            connectors: { crm: { url: '${UNSET}' } },
            webhooks: { ours: { url: '${UNSET}' }, theirs: { url: '${UNSET}', workspace: 'other' } },
            policies: [{ name: 'p', rules: [{ verdict: 'audit', sequence: { steps, actions } }] }],
          }),
          ['policies'],
        );
    expect(
      load({ type: 'webhook', name: 'ours' }, { type: 'halt_connector', connector: 'crm' }),
    ).not.toThrow();
    expect(load({ type: 'webhook', name: 'theirs' })).toThrow(/actions\[0\]\.name: .*no webhook "theirs"/);
    expect(load({ type: 'halt_connector', connector: 'erp' })).toThrow(/no connector "erp"/);
  });
});
