import { decide } from '#policy';
import { answeredSoFar, checkAnswer, checkAnswers } from '../../../apps/gateway/src/pipeline/answers.ts';
import { forwardedParams } from '../../../apps/gateway/src/pipeline/forwarded-params.ts';
import { packState, unpackState } from '../../../apps/gateway/src/pipeline/round-state.ts';
import { contextOf, policyOf } from '../../libs/policy/compile.ts';

const when = (fields) => ({
  args_match: {
    clauses: Object.entries(fields).map(([name, value]) => ({ path: `$.${name}`, op: 'eq', value })),
  },
});
const emails = { verdict: 'sanitize', sanitize: { presets: ['email'] } };
const readThenSend = {
  verdict: 'deny',
  sequence: {
    enforce: 'inline',
    window_seconds: 60,
    steps: [{ match: 'db.read' }, { match: '*', egress: true }],
  },
};

function permitFor(rule, args, { inputSchema, capability, settings = {} } = {}) {
  const context = contextOf({ capabilities: [{ tool_pattern: '*', ...capability }] });
  const policy = policyOf({ rules: [rule] });
  const evaluated = { tool: 'db.drop', args, inputSchema };
  const decision = decide(context, policy, evaluated);
  return { effectivePolicy: { context, policy }, evaluated, decision, tool: { settings } };
}

const form = (content) => ({ action: 'accept', content });
const answer = (permit, content) => checkAnswer(permit, form(content));

describe.each(['deny', 'pending_approval'])('under a rule with the verdict %s', (verdict) => {
  const rule = { verdict, ...when({ env: 'prod', wipe: true }) };

  test.each([
    [{ env: 'prod' }, { wipe: true, env: 'dev' }],
    [
      { env: 'prod', wipe: false },
      { wipe: true, env: 'dev' },
    ],
    [
      { env: 'dev', wipe: true },
      { wipe: false, env: 'prod' },
    ],
  ])('the arguments %j are not hidden by the answer %j', async (args, content) => {
    expect((await answer(permitFor(rule, args), content)).code).toBe(2100);
  });

  test('a default is not hidden, nor a nested argument', async () => {
    const inputSchema = { properties: { env: { default: 'prod' } } };
    expect((await answer(permitFor(rule, {}, { inputSchema }), { wipe: true, env: 'dev' })).code).toBe(2100);
    const nested = permitFor(
      { verdict, ...when({ 'o.env': 'prod', 'o.wipe': true }) },
      { o: { env: 'prod' } },
    );
    expect((await answer(nested, { o: { wipe: true } })).code).toBe(2100);
  });

  test('an answer that meets no rule passes', async () => {
    const content = { wipe: false, env: 'dev' };
    expect(await answer(permitFor(rule, { env: 'prod' }), content)).toEqual(form(content));
  });

  test('the fields of an earlier form count, in a later round too', async () => {
    const first = permitFor(rule, {});
    await answer(first, { env: 'prod' });
    expect((await answer(first, { wipe: true })).code).toBe(2100);

    const state = packState('of the server', answeredSoFar(first));
    expect(unpackState(state).state).toBe('of the server');
    const next = await checkAnswers(permitFor(rule, {}), { state, answers: { q: form({ wipe: true }) } });
    expect(next.refusal.code).toBe(2100);
  });
});

test('an answer cannot hide an argument from a sanitizer', async () => {
  const permit = permitFor({ ...emails, ...when({ env: 'prod' }) }, { env: 'prod' });
  expect(await answer(permit, { env: 'a@example.org' })).toEqual(form({ env: '[redacted:email]' }));
});

test('an answer that adds a destination is counted once by the inline sequence that watches for it', async () => {
  const [permit, counted] = [permitFor(readThenSend, {}), []];
  const countSteps = async (steps) => void counted.push(Object.values(steps));
  for (const content of [{ name: 'a' }, { url: 'https://a.example/' }, { name: 'b' }])
    expect(await checkAnswer(permit, form(content), { countSteps })).toEqual(form(content));
  expect(counted).toEqual([[[1]]]);
});

test('an answer that changes more than six arguments is refused', async () => {
  const all = (count, value) =>
    Object.fromEntries(Array.from({ length: count }, (_, at) => [`k${at}`, value]));
  const permit = () => permitFor({ verdict: 'audit' }, all(7, 1));
  expect(await answer(permit(), all(6, 2))).toEqual(form(all(6, 2)));
  expect((await answer(permit(), all(7, 2))).name).toBe('INVALID_ARGUMENTS');
});

describe('_meta', () => {
  const args = { path: '/data/a' };
  const forwarded = (permit, _meta) => forwardedParams({ name: 'drop', other: 1, _meta }, permit);

  test('is cleaned like the arguments, and no other key goes on', () => {
    expect(forwarded(permitFor(emails, args), { 'shop/user': 'a@example.org', progressToken: 1 })).toEqual({
      arguments: args,
      _meta: { 'shop/user': '[redacted:email]' },
    });
  });

  test.each([
    ['a rule would deny it', { verdict: 'deny', ...when({ env: 'prod' }) }],
    ['a rule would hold it', { verdict: 'pending_approval', ...when({ env: 'prod' }) }],
    ['a rule would flag it', { verdict: 'flag', ...when({ env: 'prod' }) }],
    ['it names a denied host', { stage: 'egress', verdict: 'deny', egress: { deny: ['a.example'] } }],
    ['a sequence would count it', readThenSend],
    ['a person approved the call without it', { verdict: 'pending_approval' }],
    ['the context would refuse it', { verdict: 'allow' }, { capability: { path_allowlist: ['/data'] } }],
    ['a judge has not read it', { verdict: 'allow' }, { settings: { input_firewall: {} } }],
  ])('is dropped if %s', (_, rule, options = {}) => {
    const _meta = { env: 'prod', url: 'https://a.example/', to: '/other' };
    expect(forwarded(permitFor(rule, args, options), _meta)).toEqual({ arguments: args });
  });
});
