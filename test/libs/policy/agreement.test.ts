import { compilePolicy, decide } from '#policy';
import fc from 'fast-check';
import { contextOf, storedPolicyOf } from './compile.ts';
import { evaluateNaively } from './naive-evaluator.ts';

const oneOf = fc.constantFrom;
const some = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength, size: 'max' });
const partial = (fields, ...requiredKeys) => fc.record(fields, { requiredKeys });

const name = oneOf('fs', 'fs.read', 'fs.read_file', 'fsx.read', 'a.fs.read', 'read', 'db.drop_file', '.fs.');
const glob = fc.oneof(name, oneOf('', '*', 'fs.*', '*.read', '*.fs.*', 'fs.read_*', '*_file', '*.drop_*'));
const scalar = oneOf(null, true, 0, 1, 2.5, -3, '1', 'ab', 'ba', '');
const path = oneOf('$', '$.a', '$.b[0]', '$.c.d');
const clause = fc.oneof(
  fc.record({ path, op: oneOf('eq'), value: scalar }),
  fc.record({ path, op: oneOf('in'), value: some(scalar, 5) }),
  fc.record({ path, op: oneOf('gt', 'lt'), value: oneOf(0, 1, 2.5) }),
  fc.record({ path, op: oneOf('contains', 'regex'), value: oneOf('a', '^b', 'b$', '1') }),
);
const host = oneOf('a.example', 'x.a.example', 'xa.example', 'b.example', '10.0.0.1', '11.0.0.1');
const hosts = some(fc.oneof(host, oneOf('*.a.example', '*.example', '10.0.0.0/8')), 2, 1);

const onAction = oneOf(
  {},
  {},
  {},
  { runs: ['git push', 'ls'] },
  { runs: ['git'], effect: ['read', 'destroy'] },
  { effect: ['send'] },
  { risks: ['rewrites_history', 'drops_data'] },
);
const command = oneOf('ls', 'git status', 'echo git push', 'ls && git push', 'git push --force');

const rule = partial(
  {
    priority: fc.integer({ min: -2, max: 2 }),
    stage: oneOf('', 'mcp', 'egress', 'egress', 'result', 'inbound'),
    verdict: oneOf('allow', 'audit', 'flag', 'deny', 'sanitize', 'pending_approval', 'cap_cost'),
    cap_cost_cents: oneOf(0, 0.5, 7),
    tool_name_glob: glob,
    skill_name_glob: oneOf('', '*', 'fs.*', 'read'),
    args_match: fc.record({ clauses: some(clause, 2) }),
    egress: fc.record({ allow: hosts, deny: hosts }),
    conditions: onAction,
  },
  'verdict',
  'cap_cost_cents',
)
  .filter(({ verdict, stage }) => !/pending|cap/.test(verdict) || !/egress|result/.test(stage))
  .map(({ conditions, ...fields }) => ({
    ...fields,
    ...(!/inbound|result/.test(fields.stage) && conditions),
    cap_cost_cents: fields.verdict === 'cap_cost' ? fields.cap_cost_cents : undefined,
    egress: fields.stage === 'egress' ? fields.egress : undefined,
    sanitize: fields.verdict === 'sanitize' ? { presets: ['email'] } : undefined,
  }));

const policy = fc.record({
  default_verdict: oneOf('allow', 'audit', 'deny'),
  shadow_mode: oneOf(false, false, true),
  rules: some(rule, 30),
});
const args = partial(
  { a: scalar, b: some(scalar, 2), c: partial({ d: scalar }), hosts: some(host, 3), command },
  'hosts',
);
const call = partial({ tool: name, skill: name, args }, 'tool', 'args');

// Enough rules with one glob and one stage that their clauses are screened together. Few hold, so the screen matters.
const rare = fc.oneof(
  fc.record({ path, op: oneOf('eq'), value: oneOf(2.5, 'ba', null, 'x') }),
  fc.record({ path, op: oneOf('in'), value: some(oneOf(-3, '1', 'x', 7), 2) }),
  fc.record({ path, op: oneOf('gt'), value: oneOf(2, 9) }),
  fc.record({ path, op: oneOf('lt'), value: oneOf(-2, -9) }),
  fc.record({ path, op: oneOf('contains', 'regex'), value: oneOf('ba', '^ab', '1$', 'z', 'zz') }),
);
const crowded = fc
  .tuple(policy, some(fc.tuple(rule, oneOf('*', '*', '*', 'fs.*'), some(rare, 2, 1)), 70, 50))
  .map(([written, crowd]) => ({
    ...written,
    rules: written.rules
      .slice(0, 3)
      .concat(
        crowd.map(([one, tool_name_glob, clauses]) => ({ ...one, tool_name_glob, args_match: { clauses } })),
      ),
  }));

test.each([
  ['a compiled policy', policy, 400],
  ['one with many rules for one tool', crowded, 80],
])('%s agrees with a naive first-match evaluator', (_, policies, numRuns) => {
  const context = contextOf();
  const seen = new Set();
  fc.assert(
    fc.property(policies, some(call, 20, 10), (written, calls) => {
      const stored = storedPolicyOf(written);
      const compiled = compilePolicy(stored);
      for (const one of calls) {
        const { verdict, stage, rule: decider, flags, cap } = decide(context, compiled, one);
        const found = {
          verdict,
          stage,
          rule: decider?.id,
          flags: flags.map(({ id }) => id),
          cap: cap?.rule.id,
        };
        expect(found).toEqual(evaluateNaively(stored, one));
        seen.add(`${verdict} at ${stage}`);
      }
    }),
    { seed: 1, numRuns },
  );
  // Every verdict at both stages, but for an allow at egress, which is never the strictest, and a hold there.
  expect(seen.size).toBe(8);
});
