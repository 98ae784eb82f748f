import { openAgent, recordingServer, storedEvents } from '../support/agent.ts';
import { accessibilityFaults, describeInBrowser, openTab, startBrowser } from '../support/browser.ts';
import { eventually } from '../support/eventually.ts';
import { startStack } from '../support/stack.ts';

const longId = (part) => `nightly-reconciliation-of-the-ledger-${part}-for-the-accounts-of-the-second-region`;

describeInBrowser('investigating in the console', () => {
  let stack, browser, agent, page, refusal, refused;

  const link = (name, within = page) => within.getByRole('link', { name, exact: true }).first();
  const button = (name, within = page) => within.getByRole('button', { name, exact: true }).first();
  const field = (name) => page.getByLabel(name, { exact: true });
  const shown = (words) => page.getByText(words).filter({ visible: true }).first().waitFor();
  const go = (path) => page.goto(`${stack.controlUrl}/#${path}`);
  const address = () => new URL(page.url()).hash.slice(1);
  const rows = () => page.locator('tbody tr').allTextContents();
  const rowsAre = (...parts) =>
    eventually(async () => expect(await rows()).toEqual(parts.map((part) => expect.stringContaining(part))));
  const fact = (name) => page.locator(`dt:text-is("${name}") + dd`).first().textContent();

  beforeAll(async () => {
    const capabilities = [{ tool_pattern: '*' }];
    const clauses = [{ path: '$.text', op: 'contains', value: 'drop' }];
    const config = {
      connectors: { mock: recordingServer().connector },
      contexts: [
        { name: 'agent', capabilities },
        { name: 'trial', capabilities, policy: 'trial' },
      ],
      policies: [
        {
          name: 'main',
          is_default: true,
          rules: [
            { label: 'no dropping', tool_name_glob: 'mock.record', args_match: { clauses }, verdict: 'deny' },
            {
              label: 'leak',
              verdict: 'audit',
              sequence: { steps: [{ match: 'mock.echo' }, { match: 'mock.record' }] },
            },
          ],
        },
        { name: 'trial', shadow_mode: true, rules: [{ label: 'on trial', verdict: 'deny' }] },
      ],
    };
    [stack, browser] = await Promise.all([startStack({ config }), startBrowser()]);
    agent = await openAgent(stack, { context: 'agent', sessionId: longId('a'), sub: 'ada?&#%' });
    const trial = await openAgent(stack, { context: 'trial', sessionId: longId('b'), sub: 'bob' });
    await trial.call('mock.record');
    await agent.call('mock.echo');
    await agent.call('mock.record');
    await storedEvents(stack, { type: 'SequenceMatched' });
    refusal = await agent.call('mock.record', { text: 'drop it' });
    [refused] = await storedEvents(stack, { verdict: 'deny', session_id: longId('a') });
    page = await openTab(browser, /http\S+#code=\S+/.exec(stack.logs())[0]);
    await button('Sign out').waitFor();
  });
  afterAll(() => Promise.all([browser?.close(), stack?.stop()]));

  afterEach(() => {
    if (page.faults.length > 0) throw new Error(`The page had faults: ${page.faults.splice(0).join('\n')}`);
  });

  test('the overview keeps its range in the address, and its totals and rules lead to their calls', async () => {
    await field('Time range').selectOption('day');
    await page.reload();
    expect(await field('Time range').inputValue()).toBe('day');
    await page.getByRole('link', { name: /^deny: / }).click();
    await shown('no dropping');
    expect([await field('Verdict').inputValue(), await field('From').inputValue()]).toEqual([
      'deny',
      expect.stringContaining('T'),
    ]);
    await page.goBack();
    expect(await field('Time range').inputValue()).toBe('day');

    await link('1', page.locator('tr', { hasText: 'no dropping' })).click();
    await rowsAre('PolicyViolationBlocked');
    await link('no dropping').click();
    expect(await fact('When')).toContain('$.text contains "drop"');
    await link('main').click();
    await shown('If no rule matches');
  });

  test('filters survive a reload, and what is typed in one field is one step for Back', async () => {
    await go('/events');
    await field('Verdict').selectOption('deny');
    await field('Acting for').pressSequentially('ada?&#%');
    await page.reload();
    await rowsAre('no dropping');
    expect(await field('Acting for').inputValue()).toBe('ada?&#%');
    await page.goBack();
    await eventually(async () => expect(await field('Acting for').inputValue()).toBe(''));
    expect(address()).toBe('/events?verdict=deny');
  });

  test('events are filtered by age and by time', async () => {
    await field('Time').selectOption('10m');
    expect(address()).toContain('since=10m');
    await field('Until').fill('2020-01-01T00:00');
    await shown('No events match');
    await link('Clear filters').click();
    await shown('no dropping');
  });

  test("a shadow verdict is not shown as a real one, and an event's detail is in words", async () => {
    await go('/events?sub=bob&type=ToolCallAuthorized');
    await rowsAre('would deny');
    await button('ToolCallAuthorized').click();
    expect([await fact('Outcome'), await fact('Rule'), await fact('Context')]).toEqual([
      'would deny',
      'on trial',
      'trial',
    ]);
    expect(await page.getByRole('dialog').innerText()).not.toContain('{');
    expect(await accessibilityFaults(page)).toEqual([]);
    await link('mock.record', page.getByRole('dialog')).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(address()).toBe('/events?tool_name=mock.record');
  });

  test("a pasted refusal leads to its call's page, and other text gets an error", async () => {
    await link('Explain').click();
    await field('Refusal or call id').fill('it said no');
    await button('Explain').click();
    await shown('must be a call id');
    await field('Refusal or call id').fill(refusal.text);
    await button('Explain').click();
    await shown(/Refused with .*2100/);
    expect(address()).toBe(`/calls/${refused.call_id}`);
    expect(await fact('Session')).toBe(longId('a'));
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test("a call's page names the rule's file and line, and finds a fix from the arguments", async () => {
    expect(await fact('Defined in')).toMatch(/:\d+$/);
    await field('Arguments as JSON').fill('{"text": "drop it"}');
    await button('Find a fix').click();
    await shown('The call then gets');
    expect(await page.locator('pre').last().textContent()).toContain('drop it');
    expect(address()).not.toContain('drop');
    expect(await accessibilityFaults(page)).toEqual([]);
  });

  test('a later page survives a reload, and a chain is found from any page', async () => {
    await Promise.all(Array.from({ length: 50 }, () => agent.call('mock.record', { text: 'drop' })));
    await storedEvents(stack, { verdict: 'deny', session_id: longId('a') }, 51);
    await go(`/sessions/${longId('a')}`);
    await link('Show the chain').click();
    await eventually(async () =>
      expect((await rows()).filter((row) => row.endsWith(' of 2'))).toEqual([
        expect.stringContaining('mock.echo'),
        expect.stringContaining('mock.record'),
      ]),
    );
    await link('Show all events').click();
    await button('Next').click();
    await page.reload();
    await shown('SessionCreated');
    await button('Previous').click();
    expect(address()).toBe(`/sessions/${longId('a')}`);
  });

  test('a session is revoked from its page, and is still found by a search', async () => {
    expect([await fact('State'), await fact('Acting for'), await fact('Context')]).toEqual([
      'active',
      'ada?&#%',
      'agent',
    ]);
    expect(await fact('Expires')).toMatch(/\d/);
    await button(`Revoke session ${longId('a')}`).click();
    await button('Revoke', page.getByRole('dialog')).click();
    await eventually(async () => expect(await fact('State')).toBe('revoked'));
    expect((await agent.call('mock.record')).code).toBe(1005);

    await link('Sessions').click();
    await rowsAre(longId('b'), longId('a'));
    expect(await link(longId('a')).evaluate((id) => id.scrollWidth <= id.clientWidth)).toBe(true);
    await field('Search').fill('LEDGER-A');
    await rowsAre('revoked');
    await field('State').selectOption('active');
    await shown('No sessions match');
  });
});
