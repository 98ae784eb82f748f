import { http, openAgent, storedEvents } from '../../support/agent.ts';
import { openBearer } from '../../support/bearer.ts';
import { startIssuer } from '../../support/issuer.ts';
import { newWorkspace, ok, operatorApi } from '../../support/operator.ts';
import { startStack } from '../../support/stack.ts';

const RANKS = ['member', 'developer', 'admin', 'first admin'];
const HOLDS = [
  { tool_name_glob: 'own.*', verdict: 'pending_approval', approvers: 'requester' },
  { tool_name_glob: 'pay.*', verdict: 'pending_approval', approvers: { claims: { dept: 'finance' } } },
  { tool_name_glob: '*', verdict: 'pending_approval' },
];
let stack, issuer, api, other, routes, owned;
const tokens = {};

const signIn = (claims) => issuer.sign({ aud: 'callward', sub: 'u1', email: 'ops@example.org', ...claims });

beforeAll(async () => {
  issuer = await startIssuer();
  const operators = [
    { claims: { groups: 'platform' }, role: 'developer', scopes: ['seal.session.create'] },
    { claims: { groups: 'finance', email_verified: true }, role: 'admin', workspace: 'finance' },
    { claims: { groups: 'reviewers' }, role: 'approver', workspace: 'people' },
  ];
  stack = await startStack({
    config: {
      contexts: [
        { name: 'agent' },
        { name: 'agent', workspace: 'filed' },
        { name: 'held', workspace: 'people', capabilities: [{ tool_pattern: '*' }] },
      ],
      policies: [{ name: 'ask', workspace: 'people', is_default: true, rules: HOLDS }],
      oauth: {
        url: 'https://gateway.example.org',
        issuers: [
          {
            issuer: issuer.url,
            audience: 'gateway',
            workspace: 'people',
            name_claim: 'upn',
            scopes_supported: ['api://callward/agent'],
            contexts: [{ scope: 'agent', context: 'held' }],
          },
        ],
      },
      oidc: [{ issuer: issuer.url, audience: 'callward', name_claim: 'email', operators }],
    },
  });
  api = operatorApi(stack);
  other = await newWorkspace(stack);
  for (const role of ['member', 'developer', 'admin', 'launcher', 'approver']) {
    const contexts = role === 'launcher' ? ['agent'] : undefined;
    tokens[role] = (
      await ok(api('POST', '/keys', { name: role === 'admin' ? 'second-admin' : role, role, contexts }))
    ).token;
  }
  tokens['first admin'] = stack.adminToken;

  const { paths } = await ok(http('GET', `${stack.controlUrl}/api/openapi.json`));
  routes = Object.entries(paths)
    .filter(([path]) => path !== '/healthz' && path !== '/readyz')
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { 'x-role': role }]) => ({
        method: method.toUpperCase(),
        path,
        role,
      })),
    );

  const policy = await ok(
    api('POST', '/firewall/policies', { name: 'private-policy', rules: [{ verdict: 'deny' }] }),
  );
  owned = {
    policy,
    rule: policy.rules[0],
    context: await ok(api('POST', '/security-contexts', { name: 'private-context' })),
    key: await ok(api('POST', '/keys', { name: 'private-key', role: 'member' })),
    agent: await openAgent(stack, { context: 'agent', sessionId: 'private-session' }),
  };
});
afterAll(() => Promise.all([stack?.stop(), issuer?.stop()]));

const guarded = () => routes.filter(({ role }) => role !== 'public');

/** Sends no body and names no object, so whoever is let in changes nothing. A feed is left once it has begun. */
async function statusOf({ method, path }, token) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(stack.controlUrl + path.replace(/\{\w+\}/g, '0'), { method, headers });
  await response.body?.cancel();
  return response.status;
}

describe('every route of the running service', () => {
  test('declares a role, and only the description of the API and signing in are public', () => {
    expect(routes.length).toBeGreaterThan(20);
    expect(routes.filter(({ role }) => !RANKS.includes(role))).toEqual([
      { method: 'GET', path: '/api/openapi.json', role: 'public' },
      { method: 'GET', path: '/api/sign-in', role: 'public' },
      { method: 'POST', path: '/api/sign-in', role: 'public' },
    ]);
  });

  test('lets members only read, and keeps keys, contexts and workspaces for admins', () => {
    const rolesOf = (chosen) => [
      ...new Set(
        guarded()
          .filter(chosen)
          .map(({ role }) => role),
      ),
    ];
    expect(rolesOf(({ method, path }) => method !== 'GET' && !path.endsWith('/sign-in'))).not.toContain(
      'member',
    );
    const isPayload = ({ path }) => path.endsWith('/payload');
    expect(rolesOf((route) => /events|approvals/.test(route.path) && !isPayload(route))).toEqual([
      'developer',
    ]);
    expect(rolesOf(isPayload)).toEqual(['admin']);
    expect(rolesOf(({ path }) => path.includes('/keys'))).toEqual(['admin']);
    expect(rolesOf(({ method, path }) => method !== 'GET' && path.includes('contexts'))).toEqual(['admin']);
    expect(rolesOf(({ path }) => path === '/api/workspaces')).toEqual(['first admin']);
  });

  test.each([...RANKS, 'launcher'])('admits a %s exactly if that role is enough', async (role) => {
    for (const route of guarded()) {
      const status = await statusOf(route, tokens[role]);
      const outcome = status === 403 ? 'forbidden' : status !== 401 && status < 500 ? 'admitted' : status;
      const isEnough = RANKS.indexOf(role) >= RANKS.indexOf(route.role);
      expect([route, outcome]).toEqual([route, isEnough ? 'admitted' : 'forbidden']);
    }
  });

  test('admits an approver to held calls and to signing in, and nowhere else', async () => {
    for (const route of guarded()) {
      const isAdmitted = (await statusOf(route, tokens.approver)) !== 403;
      expect([route, isAdmitted]).toEqual([route, /\/approvals|\/me$|\/sign-in$/.test(route.path)]);
    }
  });

  test("refuses no token, an unknown one, and an agent's", async () => {
    const bearer = await openBearer(stack, 'agent');
    for (const token of [undefined, 'cwk_unknown', owned.agent.securityToken, bearer.token]) {
      for (const route of guarded()) expect([route, await statusOf(route, token)]).toEqual([route, 401]);
    }
  });

  test("shows another workspace none of this one's objects", async () => {
    await ok(api('PUT', '/halt', { halted: true, session_id: 'private-session' }));
    await storedEvents(stack, { type: 'HaltChanged' });
    const ids = [owned.policy.id, owned.rule.id, owned.context.name, owned.key.id, 'private-session'];
    const asOther = (method, path) => http(method, stack.controlUrl + path, { token: other.adminToken });
    for (const { method, path } of guarded()) {
      for (const id of path.includes('{') ? ids : []) {
        const { status } = await asOther(method, path.replace(/\{\w+\}/g, id));
        expect([method, path, id, status === 400 ? 404 : status]).toEqual([method, path, id, 404]);
      }
      if (method !== 'GET' || /\{|stream/.test(path)) continue;
      const response = await fetch(stack.controlUrl + path, {
        headers: { authorization: `Bearer ${other.adminToken}` },
      });
      expect(await response.text()).not.toMatch(/private-(policy|context|key|session)/);
    }
  });
});

test("a body that names another workspace's object gets 404, and changes nothing", async () => {
  const { policy, rule } = owned;
  const own = await ok(other.api('POST', '/firewall/policies', { name: 'own' }));
  const requests = [
    ['PUT', '/firewall/policies', { id: policy.id, rules: [] }],
    ['POST', `/firewall/policies/${policy.id}/presets`, { name: 'block_ssrf_egress' }],
    ['GET', `/firewall/rules/${rule.id}`],
    ['POST', '/firewall/rules', { policy_id: policy.id, verdict: 'allow' }],
    ['PUT', '/firewall/rules', { ...rule, verdict: 'allow' }],
    ['PUT', '/firewall/rules', { ...rule, policy_id: own.id, verdict: 'allow' }],
    ['POST', '/firewall/test', { policy_id: policy.id, tool_name: 'a.b' }],
    ['PUT', '/security-contexts', { name: 'private-context' }],
    ['PUT', '/halt', { halted: false, session_id: 'private-session' }],
  ];
  for (const request of requests)
    expect([request, (await other.api(...request)).status]).toEqual([request, 404]);
  const stolen = await other.api('PUT', '/firewall/policies', { id: own.id, rules: [rule] });
  expect(stolen.body.errors).toMatchObject([{ path: 'rules[0].id' }]);
  expect(await ok(api('GET', `/firewall/policies/${policy.id}`))).toEqual(policy);
});

describe('keys', () => {
  test('a token is shown once, is never in an event, and stops working when its key is deleted', async () => {
    const { id, token } = await ok(other.api('POST', '/keys', { name: 'ci', role: 'member' }));
    expect((await operatorApi(stack, token)('GET', '/halt')).status).toBe(200);
    const first = await ok(other.api('GET', '/keys?limit=1'));
    const second = await ok(other.api('GET', `/keys?cursor=${first.next_cursor}`));
    expect(second.items).toEqual([
      { id, name: 'ci', role: 'member', scopes: [], contexts: [], created_at: expect.any(String) },
    ]);

    expect((await other.api('DELETE', `/keys/${id}`, '')).status).toBe(204);
    expect((await operatorApi(stack, token)('GET', '/halt')).status).toBe(401);
    const events = await storedEvents(other, { type: 'ConfigChanged' }, 5);
    expect(events.filter(({ object_id }) => object_id === id).map(({ action }) => action)).toEqual([
      'created',
      'deleted',
    ]);
    expect(JSON.stringify(events)).not.toContain(token);
  });

  test.each([
    [{ role: 'first admin' }, 'role'],
    [{ role: 'admin', is_first: true }, ''],
    [{ role: 'admin', workspace: 'default' }, ''],
    [{ role: 'member', scopes: ['everything'] }, 'scopes[0]'],
    [{ role: 'member', contexts: ['agent'] }, 'contexts'],
    [{ role: 'launcher' }, 'contexts'],
    [{ role: 'launcher', contexts: ['private-context'] }, 'contexts[0]'],
  ])('%j is refused', async (key, path) => {
    expect((await other.api('POST', '/keys', { name: 'k', ...key })).body).toMatchObject({
      status: 400,
      errors: [{ path }],
    });
  });

  test('the first admin key cannot be deleted', async () => {
    const [{ id }] = (await ok(api('GET', '/keys'))).items
      .filter(({ name }) => name === 'admin')
      .toSorted((a, b) => a.created_at.localeCompare(b.created_at));
    expect((await api('DELETE', `/keys/${id}`)).status).toBe(409);
  });
});

test('a workspace that the file made gets one admin key, however many ask at once', async () => {
  const answers = await Promise.all([1, 2, 3].map(() => api('POST', 's', { name: 'filed' })));
  expect(answers.map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([201, 409, 409]);
  const { admin_token } = answers.find(({ status }) => status === 201).body;
  expect((await ok(operatorApi(stack, admin_token)('GET', '/security-contexts'))).items).toMatchObject([
    { name: 'agent' },
  ]);
  expect((await api('POST', 's', { name: 'default' })).status).toBe(409);
});

describe('an OIDC token', () => {
  test('has the role and scopes of the first entry that it matches, on the session routes too', async () => {
    const token = await signIn({ groups: ['staff', 'platform', 'finance'] });
    expect((await operatorApi(stack, token)('POST', '/firewall/policies', { name: 'by-oidc' })).status).toBe(
      201,
    );
    expect((await operatorApi(stack, token)('GET', '/keys')).status).toBe(403);
    const { sessionId } = await openAgent({ ...stack, adminToken: token }, { context: 'agent' });
    expect(await storedEvents(stack, { session_id: sessionId, type: 'SessionCreated' })).toMatchObject([
      { actor: 'ops@example.org' },
    ]);
  });

  test('works in a workspace that only its entry names', async () => {
    const finance = operatorApi(stack, await signIn({ groups: 'finance', email_verified: true }));
    await ok(finance('POST', '/firewall/policies', { name: 'ledger' }));
    expect((await ok(finance('GET', '/firewall/policies'))).items).toMatchObject([{ name: 'ledger' }]);
  });

  test.each([
    [{ groups: ['platform-alumni'] }, 403],
    [{ groups: 'finance', email_verified: false }, 403],
    [{ groups: 'platform', aud: 'another' }, 401],
    [{ groups: 'platform', exp: 1 }, 401],
    [{ groups: 'platform', email: undefined }, 401],
  ])('with %j gets %i', async (claims, status) => {
    expect((await operatorApi(stack, await signIn(claims))('GET', '/halt')).status).toBe(status);
  });
});

describe('a call that is held for a signed-in person', () => {
  const call = async (tool_name, claims) => {
    const token = await issuer.sign({ aud: 'gateway', scp: 'agent', ...claims });
    return ok(http('POST', `${stack.gatewayUrl}/v1/evaluate`, { token, body: { tool_name, args: {} } }));
  };
  const decide = async ({ approval_id }, claims, body = { decision: 'approve' }) =>
    operatorApi(stack, await signIn({ groups: 'reviewers', ...claims }))(
      'POST',
      `/firewall/approvals/${approval_id}/decision`,
      body,
    );

  test('is shown under their name, and is approved by somebody else only', async () => {
    const person = { sub: 'p1', upn: 'First@example.org' };
    const held = await call('db.drop', person);
    // The second is the same person at an issuer that gives each application its own subject.
    for (const self of [{ sub: 'p1' }, { sub: 'pairwise', email: 'first@example.org' }]) {
      expect((await decide(held, self)).body).toMatchObject({
        status: 403,
        detail: expect.stringMatching(/made for you/),
      });
    }
    expect(await call('db.drop', person)).toMatchObject({ allowed: false, code: 2101 });
    expect((await decide(held, { sub: 'p2' })).body).toMatchObject({ state: 'approved', sub: person.upn });
    expect(await call('db.drop', person)).toMatchObject({ allowed: true });
  });

  test('with `claims` is decided only by somebody else who has them, and the agent gets the reason', async () => {
    const [self, dept] = [{ sub: 'p4' }, ['audit', 'finance']];
    const held = await call('pay.send', self);
    const rejection = { decision: 'reject', reason: 'Use <the> new account.' };
    expect((await decide(held, { sub: 'p2', dept: 'sales' })).status).toBe(403);
    expect((await decide(held, { sub: 'p2' }, rejection)).status).toBe(403);
    expect((await decide(held, { ...self, dept })).status).toBe(403);
    const { admin_token } = await ok(api('POST', 's', { name: 'people' }));
    const withKey = operatorApi(stack, admin_token);
    const path = `/firewall/approvals/${held.approval_id}/decision`;
    expect((await withKey('POST', path, { decision: 'approve' })).status).toBe(403);

    const decided = await decide(held, { sub: 'p2', dept }, rejection);
    expect(decided.body).toMatchObject({ state: 'rejected', reason: rejection.reason });
    expect((await call('pay.send', self)).reason).toContain(`Their reason: ${rejection.reason}`);
  });

  test('may be rejected by them, and approved where the rule says so', async () => {
    const self = { sub: 'p3' };
    const rejected = await decide(await call('db.drop', self), self, { decision: 'reject' });
    expect(rejected.body).toMatchObject({ state: 'rejected', sub: 'p3' });
    expect((await decide(await call('own.push', self), self)).body).toMatchObject({ state: 'approved' });
  });
});

test('the gateway advertises `scopes_supported` in place of the scopes in tokens', async () => {
  const metadata = await ok(http('GET', `${stack.gatewayUrl}/.well-known/oauth-protected-resource`));
  expect(metadata.scopes_supported).toEqual(['api://callward/agent']);
});
