import fc from 'fast-check';
import { evaluate, mustWaitFor, NEW_CONVERSATION, positionsOf, stateAfter } from '#policy';
import { contextOf, policyOf } from './compile.ts';

const context = contextOf({ capabilities: [{ tool_pattern: '*' }] });
const tool = fc.constantFrom('a.x', 'a.y', 'b.x', 'b.y');
const glob = fc.oneof(tool, fc.constantFrom('a.*', '*.y', '*'));
const step = fc.record({ match: glob, min_count: fc.integer({ min: 1, max: 2 }) });
const rulesOf = (exempt, tool_name_glob, steps) => ({
  context,
  policy: policyOf({
    rules: [
      { verdict: 'allow', tool_name_glob: exempt },
      { verdict: 'deny', tool_name_glob, sequence: { steps, enforce: 'inline' } },
    ],
  }),
});

/** The calls of one session that are let through, each with its positions. */
function letThrough(rules, tools) {
  let state = NEW_CONVERSATION;
  return tools.flatMap((name) => {
    const call = { tool: name, args: {} };
    const evaluation = evaluate(rules, call, state, 0);
    if (evaluation.decision.refusal) return [];
    state = stateAfter(state, evaluation);
    return { name, positions: positionsOf(rules, call, evaluation.decision) };
  });
}

test('in whatever order permitted calls may overtake each other, the tools never see a denied chain', () => {
  const steps = fc.array(step, { minLength: 1, maxLength: 3 });
  const calls = fc.array(tool, { minLength: 3, maxLength: 8 });
  const swaps = fc.array(fc.nat(6), { minLength: 20, maxLength: 40 });
  fc.assert(
    fc.property(tool, glob, steps, calls, swaps, (exempt, own, chain, tools, places) => {
      const rules = rulesOf(exempt, own, chain);
      const order = letThrough(rules, tools).map((call, at) => ({ ...call, at }));
      for (const place of places) {
        const [first, second] = order.slice(place);
        if (second && (second.at < first.at || !mustWaitFor(second.positions, first.positions)))
          order.splice(place, 2, second, first);
      }
      const seen = order.map(({ name }) => name);
      expect(letThrough(rules, seen)).toHaveLength(seen.length);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('calls that stand at the same places in a chain do not wait for each other', () => {
  const [one, other] = letThrough(rulesOf('none', '*', [{ match: 'a.*', min_count: 5 }]), ['a.x', 'a.y']);
  expect(mustWaitFor(other.positions, one.positions)).toBe(false);
});
