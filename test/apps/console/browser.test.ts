import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { mockServer, openAgent, storedEvents } from '../../support/agent.ts';
import { accessibilityFaults, describeInBrowser, openTab, startBrowser } from '../../support/browser.ts';
import { eventually } from '../../support/eventually.ts';
import { tempFolder } from '../../support/folders.ts';
import { startIssuer } from '../../support/issuer.ts';
import { stdioServer } from '../../support/mcp.ts';
import { ok, operatorApi } from '../../support/operator.ts';
import { startStack } from '../../support/stack.ts';

const MARKUP = '<img src=x onerror=alert(1)><b id="injected">';
const BIG = '9007199254740993';

const toolsFile = join(tempFolder(), 'tools.json');
function serveTools(description, more = {}) {
  const tool = (name, description = 'Harmless.') => ({ name, description, inputSchema: { type: 'object' } });
  const tools = [tool('read'), tool('export'), tool('refund'), { ...tool('search', description), ...more }];
  writeFileSync(`${toolsFile}.next`, JSON.stringify(tools));
  renameSync(`${toolsFile}.next`, toolsFile);
}

/** Gives an issuer the endpoints of the code flow. It signs anybody in, but only with the right PKCE verifier. */
async function startCodeFlow(issuer) {
  let asked;
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer.url);
    if (pathname === '/authorize') {
      asked = Object.fromEntries(searchParams);
      response.writeHead(302, { location: `${asked.redirect_uri}?code=one&state=${asked.state}` }).end();
      return;
    }
    void text(request).then(async (body) => {
      const verifier = new URLSearchParams(body).get('code_verifier') ?? '';
      const isProved = createHash('sha256').update(verifier).digest('base64url') === asked?.code_challenge;
      const access_token = await issuer.sign({ aud: 'callward', sub: 'ops', groups: 'platform' });
      const id_token = await issuer.sign({ aud: 'console', sub: 'ops' });
      const headers = { 'access-control-allow-origin': '*', 'content-type': 'application/json' };
      response
        .writeHead(isProved ? 200 : 400, headers)
        .end(JSON.stringify({ access_token, id_token, token_type: 'Bearer' }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  Object.assign(issuer.documents.get('/.well-known/openid-configuration'), {
    authorization_endpoint: `${url}/authorize`,
    token_endpoint: `${url}/token`,
  });
  return { url, stop: () => server.close().closeAllConnections() };
}

describeInBrowser('the console, in Chromium', () => {
  let stack, issuer, codeFlow, browser, api, agent, policy, page, link;

  const button = (name, within = page) => within.getByRole('button', { name, exact: true });
  const field = (name, within = page) => within.getByLabel(name, { exact: true });
  const dialog = () => page.getByRole('dialog');
  const shown = (words, tab = page) => tab.getByText(words).filter({ visible: true }).first().waitFor();
  const go = (path) => page.goto(`${stack.controlUrl}/#${path}`);
  const codeOf = async (tool, args?) => (await agent.call(tool, args)).code ?? 'ok';
  const menuOf = async (tab) => {
    await button('Sign out', tab).waitFor();
    return tab.getByRole('navigation').getByRole('link').allTextContents();
  };

  beforeAll(async () => {
    serveTools('Harmless.');
    issuer = await startIssuer();
    codeFlow = await startCodeFlow(issuer);
    const config = {
      connectors: { crm: stdioServer('changing-server', toolsFile), mock: mockServer },
      contexts: [{ name: 'agent', capabilities: [{ tool_pattern: '*' }] }],
      oidc: [
        {
          issuer: issuer.url,
          audience: 'callward',
          console: { client_id: 'console', origins: [codeFlow.url] },
          operators: [{ claims: { groups: 'platform' }, role: 'developer' }],
        },
      ],
    };
    [stack, browser] = await Promise.all([startStack({ config }), startBrowser()]);
    api = operatorApi(stack);
    const rules = [
      { label: MARKUP, tool_name_glob: 'crm.refund', verdict: 'pending_approval' },
      {
        label: 'leak',
        verdict: 'audit',
        sequence: { steps: [{ match: 'crm.read' }, { match: 'crm.export' }] },
      },
    ];
    policy = await ok(api('POST', '/firewall/policies', { name: 'main', is_default: true, rules }));
    agent = await openAgent(stack, { context: 'agent', sessionId: 'run-1' });
    [link] = /http\S+#code=\S+/.exec(stack.logs());
    page = await openTab(browser, link);
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop(), issuer?.stop(), codeFlow?.stop()]));

  afterEach(async () => {
    const faults = [...page.faults.splice(0), ...(await page.locator('#injected').allTextContents())];
    if (faults.length > 0) throw new Error(`The page had faults: ${faults.join('\n')}`);
  });

  test('the link that `up` prints signs in once, and leaves the address bar', async () => {
    expect(await menuOf(page)).toContain('Keys');
    expect(page.url()).not.toContain('code=');
    const second = await openTab(browser, link);
    await shown('has been used', second);
    expect(await accessibilityFaults(second)).toEqual([]);
    await second.close();
  });

  test('a rule is written, tested, backtested and saved, and then refuses an agent', async () => {
    await eventually(async () => expect(await codeOf('crm.search')).toBe('ok'));
    await storedEvents(stack, { tool_name: 'crm.search', type: 'ToolCallAuthorized' });
    await go(`/policies/${policy.id}`);
    await button('Add rule').click();
    await field('Label').fill('no searching');
    await field('Tools').fill('crm.*.search');
    await button('Apply').click();
    await dialog().locator('input[aria-invalid=true]').and(field('Tools')).waitFor();
    expect(await accessibilityFaults(page)).toEqual([]);
    await field('Tools').fill('crm.search');
    await button('Apply').click();
    await shown('Not saved');

    await field('Tool name').fill('crm.search');
    await button('Run test').click();
    await shown('by rule 3, “no searching”');
    await field('In context').selectOption({ index: 1 });
    await button('Run test').click();
    await shown('by rule 3, “no searching”');
    await button('Run backtest').click();
    await field('Backtest result').getByText('no searching').waitFor();
    expect(await codeOf('crm.search')).toBe('ok');

    await button('Save').click();
    await shown('Version 2');
    expect(await codeOf('crm.search')).toBe(2100);

    await button('Move rule 3 up').click();
    await button('Move rule 2 up').click();
    await button('Remove rule 1').click();
    await button('Save').click();
    await shown('Version 3');
    expect(await codeOf('crm.search')).toBe('ok');
  });

  test('a 64-bit number keeps its digits when it is typed, and when its rule is edited again', async () => {
    await button('Add rule').click();
    await button('Add clause').click();
    await field('Path').fill('$.id');
    await field('Operator').selectOption('eq');
    await field('Value').pressSequentially(BIG);
    await button('Apply').click();
    await button('Save').click();
    await shown('Version 4');

    await page.reload();
    await button('Rule 3').click();
    expect(await field('Value').inputValue()).toBe(BIG);
    await field('Label').fill('one customer');
    await button('Apply').click();
    await button('Save').click();
    await shown('Version 5');
    expect((await api('GET', `/firewall/policies/${policy.id}`)).text).toContain(`"value":${BIG}`);
  });

  test("presets and warnings show in a draft, which does not save over somebody else's change", async () => {
    await field('Add a preset').selectOption('block_ssrf_egress');
    await button('Add rule').click();
    await field('Tools').fill('crm.refund');
    await button('Apply').click();
    await shown('With warnings');
    await ok(api('PUT', '/firewall/policies', { id: policy.id, default_verdict: 'allow' }));
    await button('Save').click();
    await shown('The policy has changed');
    await button('Discard').click();
    await shown('Version 6');
    expect(await field('If no rule matches').inputValue()).toBe('allow');
  });

  test('a held call shows its masked arguments as text, and passes once it is approved', async () => {
    const args = { note: `${MARKUP}\u202e`, password: 'hunter2-hunter2' };
    expect(await codeOf('crm.refund', args)).toBe(2101);
    await go('/approvals');
    await shown(`Held by “${MARKUP}”`);
    const card = await page.locator('main').textContent();
    expect(card).toContain('<img src=x onerror=alert(1)><b id=\\"injected\\">\\u{202e}');
    expect(card).not.toContain('hunter2');
    expect(await accessibilityFaults(page)).toEqual([]);
    await button('Approve').click();
    await shown('No approval is pending');
    expect(await codeOf('crm.refund', args)).toBe('ok');
  });

  test('a double click approves one call, and not the one that takes its place', async () => {
    for (const order of [1, 2]) expect(await codeOf('crm.refund', { order })).toBe(2101);
    await shown('"order": 2');
    const { x, y } = await button('Approve').first().boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await page.getByText('"order": 1').waitFor({ state: 'detached' });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await button('Reject').click();
    await shown('No approval is pending');
    expect(await codeOf('crm.refund', { order: 2 })).toBe(2100);
  });

  test('a changed tool shows its difference, and runs once it is accepted', async () => {
    serveTools(MARKUP, { 'a\u{e0041}': 1 });
    await eventually(async () => expect(await codeOf('crm.search')).toBe(2107));
    await go('/connectors');
    await shown('<img src=x');
    await shown('a\\u{e0041}');
    expect(await accessibilityFaults(page)).toEqual([]);
    await page.getByRole('button', { name: /^Accept/ }).click();
    await page.getByRole('button', { name: /^Accept/ }).waitFor({ state: 'detached' });
    expect(await codeOf('crm.search')).toBe('ok');
  });

  test('a connector is halted and resumed by keyboard alone', async () => {
    const focused = () =>
      page.evaluate('document.activeElement.ariaLabel ?? document.activeElement.textContent');
    async function tabTo(name) {
      for (let presses = 0; presses < 40 && (await focused()) !== name; presses++)
        await page.keyboard.press('Tab');
      expect(await focused()).toBe(name);
    }
    for (const [verb, next, code] of [
      ['Halt', 'Resume', 2105],
      ['Resume', 'Halt', 'ok'],
    ]) {
      await tabTo(`${verb} connector crm`);
      await page.keyboard.press('Enter');
      await dialog().waitFor();
      await tabTo(verb);
      await page.keyboard.press('Enter');
      await eventually(async () => expect(await focused()).toBe(`${next} connector crm`));
      expect(await codeOf('crm.search')).toBe(code);
    }
  });

  test('the feed shows new events and filters them, and a timeline marks a matched chain', async () => {
    await go('/events');
    await shown('HaltChanged');
    await agent.call(MARKUP);
    await shown(MARKUP);
    await field('Tool').fill('crm.export');
    await shown('No events match');
    for (const tool of ['crm.read', 'crm.search', 'crm.export']) await agent.call(tool);
    await page.getByRole('link', { name: 'run-1' }).first().click();
    await shown('2 of 2');
    const marked = await page.locator('tr[data-marked]').allTextContents();
    expect(marked.filter((row) => row.endsWith(' of 2'))).toEqual([
      expect.stringContaining('crm.export'),
      expect.stringContaining('crm.read'),
    ]);
  });

  test('a context and a key are made, and a member sees only what it may use', async () => {
    await go('/contexts');
    await button('New context').click();
    await field('Name').fill('reader');
    await button('Add capability').click();
    await field('Tools').fill(' crm.read ');
    await field('Denied tools').pressSequentially('crm.export \n crm.refund');
    await field('Limit: calls').first().fill('5');
    await field('Limit: per seconds').first().fill('60');
    await field('Limit: for each').first().selectOption('workspace');
    expect(await accessibilityFaults(page)).toEqual([]);
    await button('Save').click();
    await button('reader').waitFor();
    expect(await ok(api('GET', '/security-contexts/reader'))).toMatchObject({
      capabilities: [{ tool_pattern: 'crm.read' }],
      deny_list: ['crm.export', 'crm.refund'],
      rate_limit: { calls: 5, per_seconds: 60, per: 'workspace' },
    });

    await go('/keys');
    await button('New key').click();
    await field('Name').fill('viewer');
    await button('Create').click();
    const key = await page.getByText(/^cwk_/).textContent();

    const tab = await openTab(browser, `${stack.controlUrl}/#/policies/${policy.id}`);
    await tab.getByLabel('API key').fill('wrong');
    await tab.keyboard.press('Enter');
    await shown('not a known API key', tab);
    await tab.getByLabel('API key').fill(key);
    await tab.keyboard.press('Enter');
    expect(await menuOf(tab)).toEqual(['Policies', 'Contexts', 'Connectors', 'Halts']);
    await shown('one customer', tab);
    expect(await tab.getByRole('button', { name: /Save|Add rule|Run test|Remove/ }).count()).toBe(0);

    await button('Delete key viewer').click();
    await button('Delete', dialog()).click();
    await shown('Sign in to Callward', tab);
    await tab.close();
  });

  test('an issuer signs a developer in by code and PKCE, and signing out forgets the token', async () => {
    const tab = await openTab(browser, stack.controlUrl);
    await tab.getByRole('button', { name: /Continue with/ }).click();
    await shown('ops, developer in default', tab);
    expect(await menuOf(tab)).not.toContain('Keys');
    await button('Sign out', tab).click();
    await shown('Sign in to Callward', tab);
    expect([await tab.evaluate('sessionStorage.length'), tab.faults]).toEqual([0, []]);
    await tab.close();
  });

  test('saving a draft does not take back the default that somebody has moved meanwhile', async () => {
    await go(`/policies/${policy.id}`);
    await field('If no rule matches').selectOption('audit');
    const other = await ok(api('POST', '/firewall/policies', { name: 'other', is_default: true }));
    await button('Save').click();
    await shown('Version 7');
    expect((await ok(api('GET', `/firewall/policies/${other.id}`))).is_default).toBe(true);
  });

  test.each([
    ['/overview', 'Peak'],
    ['/events', 'crm.export'],
    ['/sessions', 'Acting for'],
    ['/sessions/run-1', '2 of 2'],
    ['/policies', 'the database'],
    ['/policies/1', 'one customer'],
    ['/contexts', 'reader'],
    ['/halts', 'Nothing is halted'],
    ['/keys', 'Created'],
  ])('%s passes the accessibility check, light and dark', async (path, loaded) => {
    await go(path);
    await shown(loaded);
    expect(await accessibilityFaults(page)).toEqual([]);
    await button('Theme').click();
    expect(await accessibilityFaults(page)).toEqual([]);
  });
});
