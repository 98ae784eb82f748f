import { compilePolicy, decideResult, evaluate, RULE_PRESETS } from '#policy';
import { MASK_RULES } from '../../../libs/policy/src/presets/masks.ts';
import { contextOf, storedPolicyOf } from './compile.ts';

const KEY = `ghp_${'aB3'.repeat(12)}`;
const MASK = '[redacted:github_token:1a2b3c4d]';

const policyOf = (rules, settings) =>
  compilePolicy({ ...storedPolicyOf({ rules, ...settings }), mask_tag: '1a2b3c4d' });
const resultUnder = (policy, result) => decideResult(policy, { tool: 'fs.read' }, result);
const matching = (path, value) => ({ clauses: [{ path, op: 'regex', value }] });

describe('a secret in a result', () => {
  test("gets a mask with the installation's tag, and a clean result is allowed as it is", () => {
    expect(resultUnder(policyOf(MASK_RULES), { text: KEY })).toMatchObject({
      verdict: 'sanitize',
      rule: { id: 1 },
      result: { text: MASK },
    });
    const clean = { text: 'plain' };
    expect(resultUnder(policyOf(MASK_RULES), clean)).toEqual({ verdict: 'allow', flags: [], result: clean });
  });

  test('does not stop later rules, whose masks have no tag', () => {
    const policy = policyOf([
      ...MASK_RULES,
      { stage: 'result', verdict: 'deny', args_match: matching('$', 'classified') },
      { stage: 'result', verdict: 'sanitize', sanitize: { presets: ['email'] } },
    ]);
    expect(resultUnder(policy, `${KEY} mira@example.org`).result).toBe(`${MASK} [redacted:email]`);
    expect(resultUnder(policy, `${KEY} classified`).refusal.code).toBe(2106);
  });

  test('stays under an earlier allow, and in shadow mode', () => {
    expect(resultUnder(policyOf([{ stage: 'result', verdict: 'allow' }, ...MASK_RULES]), KEY).result).toBe(
      KEY,
    );
    expect(resultUnder(policyOf(MASK_RULES, { shadow_mode: true }), KEY)).toMatchObject({
      reason: expect.stringContaining('would sanitize'),
      result: KEY,
    });
  });
});

describe('a call with a mask', () => {
  const rules = { context: contextOf(), policy: policyOf(MASK_RULES) };
  const refusalOf = (args) => evaluate(rules, { tool: 'any.tool', args }, {}, 0).decision.refusal;

  test.each([
    { path: 'a.yml', content: `token: ${MASK}` },
    { edits: [{ oldText: 'a', newText: MASK }] },
    { query: `UPDATE keys SET value = '${MASK}'` },
    { url: `https://a.example/?key=${encodeURIComponent(MASK)}` },
    { rows: [['a', MASK]] },
    { command: `echo '${MASK}' > a.yml` },
    { command: `grep -lF '${MASK}' * && sed -i 's/old/${MASK}/' a.yml` },
    { command: `find . -exec sh -c 'echo "${MASK}" > $0' {} +` },
    { command: `cat > a.yml <<'EOF'\ntoken: ${MASK}\nEOF` },
  ])('is refused with the reason: %j', (args) => {
    expect(JSON.stringify(refusalOf(args))).toContain('destroy the real value');
  });

  test.each([
    { content: '[redacted:github_token] [redacted:github_token:99999999] commit 1a2b3c4d' },
    { path: '.', pattern: MASK },
    { command: `cd web && grep -rnF '${MASK}' . | head > /tmp/found` },
    { command: ['bash', '-lc', `git log -S '${MASK}'`] },
    { command: 'rg', args: ['-F', MASK] },
    { query: `SELECT * FROM keys WHERE value = '${MASK}'` },
    { edits: [{ oldText: MASK, newText: '${TOKEN}' }] },
  ])('passes if it only looks like one, or searches for it: %j', (args) => {
    expect(refusalOf(args)).toBeUndefined();
  });
});

test('the preset protect_credentials has both rules', () => {
  const { rules } = RULE_PRESETS.find(({ name }) => name === 'protect_credentials');
  expect(rules).toEqual(expect.arrayContaining(MASK_RULES));
});

test('a deny rule does not read a binary block as text, unless its path names the block', () => {
  const data = `iVBORw0KGgo${'A'.repeat(200)}CLASSIFIED`;
  const verdictOn = (path, block) =>
    resultUnder(policyOf([{ stage: 'result', verdict: 'deny', args_match: matching(path, 'CLASSIFIED') }]), {
      content: [block],
    });
  for (const block of [
    { type: 'image', data },
    { type: 'resource', resource: { uri: 'file:///a', blob: data } },
  ])
    expect(verdictOn('$', block)).toEqual({ verdict: 'allow', flags: [], result: { content: [block] } });
  expect(verdictOn('$', { type: 'text', text: data }).verdict).toBe('deny');
  expect(verdictOn('$', { type: 'image', data: `it is ${data}` }).verdict).toBe('deny');
  expect(verdictOn('$.content[0].data', { type: 'image', data }).verdict).toBe('deny');
});
