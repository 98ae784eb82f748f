import { compileContext, compilePolicy, contextSchema, decide, policySchema } from '#policy';
import { checkAnswer } from '../../../apps/gateway/src/pipeline/answers.ts';

test("an answer's field cannot hide an argument of the same name from a rule", async () => {
  const clauses = [
    { path: '$.table', op: 'eq', value: 'users' },
    { path: '$.confirm', op: 'eq', value: true },
  ];
  const { rules, ...written } = policySchema.parse({
    name: 'p',
    rules: [{ verdict: 'deny', args_match: { clauses } }],
  });
  const policy = compilePolicy({ ...written, id: 1, version: 1, rules: [{ ...rules[0], id: 1 }] });
  const context = compileContext(contextSchema.parse({ name: 'c', capabilities: [{ tool_pattern: '*' }] }));
  const evaluated = { tool: 'db.drop', args: { table: 'users' } };
  const permit = {
    effectivePolicy: { context, policy },
    evaluated,
    decision: decide(context, policy, evaluated),
  };
  const answer = (content) => checkAnswer(permit, { action: 'accept', content });

  expect((await answer({ table: 'scratch', confirm: true })).code).toBe(2100);
  expect(await answer({ confirm: false })).toEqual({ action: 'accept', content: { confirm: false } });
});
