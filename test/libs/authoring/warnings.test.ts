import fc from 'fast-check';
import { warningsFor } from '#authoring';
import { presetRulesFor, RULE_PRESETS } from '#policy';
import { policyOf, storedPolicyOf, tryAt } from '../policy/compile.ts';

const warnings = (rules, known = []) => warningsFor(storedPolicyOf({ rules }).rules, known);
const rule = (verdict, tool_name_glob, more?) => ({ stage: 'mcp', verdict, tool_name_glob, ...more });
const when = (...keys) => ({
  args_match: { clauses: keys.map((key) => ({ path: `$.${key}`, op: 'eq', value: 1 })) },
});
const cleans = { sanitize: { presets: ['email'] } };
const chain = { sequence: { steps: [{ match: 'a.read' }, { match: 'a.send' }], enforce: 'inline' } };
const egress = (verdict, lists?) => ({ stage: 'egress', verdict, egress: lists });

test.each([
  ['a wider rule comes first', [rule('deny', 'fs.*'), rule('allow', 'fs.read_*')], 1, /^Unreachable/],
  ['priority puts it first', [rule('allow', 'fs.a'), rule('deny', '*', { priority: -1 })], 0, /^Unreachable/],
  [
    'it has fewer clauses',
    [rule('deny', 'a', when('x')), rule('audit', 'a', when('y', 'x'))],
    1,
    /^Unreachable/,
  ],
  [
    'an allow covers a deny',
    [rule('allow', 'fs.*', { label: 'files' }), rule('deny', 'fs.rm')],
    1,
    /hidden.*"files"/,
  ],
  [
    'a sanitizer takes tools from a deny',
    [rule('sanitize', 'a.*', cleans), rule('deny', '*', when('x'))],
    1,
    /hidden.*"a\.\*"/,
  ],
  ['an allow hides the end of a chain', [rule('allow', 'a.*'), rule('deny', '', chain)], 1, /hidden/],
  ['a sanitizer names no stage', [{ verdict: 'sanitize', ...cleans }], 0, /inbound/],
])('warns when %s', (_, rules, rule_index, message) => {
  expect(warnings(rules)).toEqual([{ rule_index, message: expect.stringMatching(message) }]);
});

test.each([
  ['an exception ahead of a deny', [rule('allow', 'fs.read'), rule('deny', 'fs.*')]],
  [
    'a flag or a cap ahead',
    [rule('flag', '*'), rule('cap_cost', '*', { cap_cost_cents: 1 }), rule('deny', 'a')],
  ],
  ['a cap behind', [rule('allow', '*'), rule('cap_cost', '*', { cap_cost_cents: 1 })]],
  [
    'a sequence that only watches',
    [rule('allow', '*'), rule('deny', '', { sequence: { steps: [{ match: 'a' }] } })],
  ],
  ['another stage', [{ verdict: 'allow' }, egress('deny'), rule('deny', '*', { stage: 'result' })]],
  ['an allow of the start of a chain', [rule('allow', 'a.read'), rule('deny', '', chain)]],
  ['a narrower skill', [rule('allow', '*', { skill_name_glob: 'own' }), rule('deny', 'a')]],
  ['a range that a resolved name may fall in', [egress('allow'), egress('deny', { deny: ['10.0.0.0/8'] })]],
  ['an infix, which needs a character on each side', [rule('deny', '*.a.*'), rule('allow', 'x.a.*')]],
  ['a sanitizer with clauses and no stage', [{ verdict: 'sanitize', ...cleans, ...when('x') }]],
])('has nothing to say of %s', (_, rules) => {
  expect(warnings(rules)).toEqual([]);
});

test('warns of a glob that matches no known tool, but not of those in presets', () => {
  const globs = ['fs.read', 'fs.*', '*.send', 'crm.get', 'fs.raed', 'crn.*'];
  const rules = [...globs.map((glob) => rule('flag', glob)), ...presetRulesFor([], RULE_PRESETS)];
  expect(warnings(rules, ['fs.read', 'crm.*'])).toEqual([
    { rule_index: 4, message: '"fs.raed" matches no known tool.' },
    { rule_index: 5, message: '"crn.*" matches no known tool.' },
  ]);
});

test('a rule that is called unreachable or hidden never decides a call that it is said not to', () => {
  const tools = ['a', 'a.b', 'a.c', 'b.b', 'a.b.c', 'a.b.', '.b.', 'c.b.a', 'a.b_c'];
  const anyRule = fc
    .tuple(
      fc.constantFrom('allow', 'deny', 'audit', 'flag'),
      fc.constantFrom('', 'a.*', 'a.b.*', 'a.b_*', '*.b', '*.b.*', '*.c', 'a.b', 'a'),
      fc.constantFrom('', 'mcp', 'result'),
      fc.subarray(['x', 'y']),
    )
    .map(([verdict, glob, stage, keys]) => rule(verdict, glob, { stage, ...when(...keys) }));
  let warned = 0;
  const isNeverFalse = (rules) => {
    const policy = policyOf({ rules });
    for (const { rule_index, message } of warnings(rules)) {
      warned++;
      const [, stage, glob = ''] = /at stage (\w+)(?: for the tools that "(.*?)" matches)?/.exec(message);
      const named = policyOf({ rules: [rule('deny', glob)] });
      for (const tool_name of tools.filter((tool) => named.rules.forTool(tool).mcp.length > 0)) {
        for (const args of [{}, { x: 1 }, { y: 1 }, { x: 1, y: 1 }]) {
          const ruling = tryAt(policy, stage, tool_name, args);
          if ([ruling.rule, ...ruling.flags].some((ref) => ref?.id === rule_index + 1)) return false;
        }
      }
    }
    return true;
  };
  fc.assert(fc.property(fc.array(anyRule, { maxLength: 8 }), isNeverFalse), { seed: 8, numRuns: 400 });
  expect(warned).toBeGreaterThan(100);
});
