import { readdirSync, readFileSync } from 'node:fs';
import { decide, decideResult, dryRun } from '#policy';
import { parse } from 'yaml';
import { contextOf, policyOf } from './compile.ts';

// A case has a `context` (or one `capability` for every tool), a `policy` and `calls`. Each call says what it should
// get: `is` holds a verdict or a refusal's code, and `has` any other fields of the decision.
const folder = new URL('cases/', import.meta.url);

function run({ capability, context, policy }, { tool = 'any.tool', args = {}, stage, addresses, ...call }) {
  const compiled = policy && policyOf(policy);
  if (call.result) return decideResult(compiled, { tool }, call.result);
  if (stage) return dryRun(compiled, { ...call, stage, tool_name: tool, args });
  return decide(contextOf(context ?? { capabilities: [{ tool_pattern: '*', ...capability }] }), compiled, {
    ...call,
    tool,
    args,
    addresses: addresses && new Map(Object.entries(addresses)),
  });
}

describe.each(readdirSync(folder))('%s', (file) => {
  describe.each(parse(readFileSync(new URL(file, folder), 'utf8')))('$name', (setup) => {
    const calls = setup.calls.map(({ is, has = {}, ...call }) => [JSON.stringify(call), is, call, has]);

    test.each(calls)('%s is %s', (_, is, call, has) => {
      const sent = JSON.stringify(call);
      const decision = run(setup, call);
      const { rule, flags, refusal, verdict } = decision;
      const found = { ...decision, rule: rule?.id ?? null, flags: flags.map(({ id }) => id) };

      expect(refusal?.code ?? verdict).toBe(is);
      expect(verdict === 'deny').toBe(typeof is === 'number' || is === 'deny');
      expect(found).toMatchObject(has);
      expect(JSON.stringify(call)).toBe(sent);
    });
  });
});
