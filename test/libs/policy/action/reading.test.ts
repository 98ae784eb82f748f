import { actionOf, decide, isVisible, policySchema, programsSchema } from '#policy';
import { contextOf, policyOf } from '../compile.ts';

const read = (command, more = {}) => actionOf({ tool: 'run', args: { command }, cwd: '/app', ...more });

test('gives the programs behind wrappers, and paths from the folder that each runs in', () => {
  const { programs, paths } = read(
    'cd web && sudo /bin/cp a ../b.txt; (cd /etc); docker exec db cat x > out',
  );
  expect(programs.map(({ name }) => name)).toEqual(['cd', 'sudo', 'cp', 'cd', 'docker', 'cat']);
  expect(
    paths.filter(({ access }) => access !== 'list').map(({ access, path, remote }) => [access, path, remote]),
  ).toEqual([
    ['read', '/app/web/a', false],
    ['write', '/app/b.txt', false],
    ['write', '/app/web/out', false],
    ['read', 'x', true],
  ]);
});

test('gives whole URLs, and which way data goes', () => {
  const { contacts } = read('curl -H "Referer: https://c.example" a.example:81/x?y; scp f b.example:');
  expect(contacts).toMatchObject([
    { host: { name: 'a.example' }, url: 'a.example:81/x?y', port: 81, sends: false, fetches: true },
    { host: { name: 'b.example' }, sends: true, fetches: false },
  ]);
});

test.each([
  ['git log | head 2>/dev/null', 'read'],
  ['psql -c "select 1"', 'read'],
  ['ls > out', 'write'],
  ['rm -rf dist; unheard-of', 'write'],
  ['curl a.example', 'send'],
  ['git remote set-url origin https://a.example/r', 'send'],
  ['git push; rm -r src', 'destroy'],
])('%s has the effect %s', (command, effect) => expect(read(command).effect).toBe(effect));

test.each([
  ['echo $A', []],
  ['ls "open', ['line']],
  ['$A b', ['program']],
  ['cat $A', ['path']],
  ['curl https://$A/', ['host']],
  ['curl https://a.example:$PORT/$A', []],
  ['psql -c "$A"', ['sql']],
])('of %s, what cannot be read is %j', (command, kinds) => expect([...read(command).unread]).toEqual(kinds));

test.each([
  ['a long line', `echo ${'a'.repeat(65_536)}`],
  ['deep nesting', `${'( '.repeat(100)}ls${' )'.repeat(100)}`],
  ['a variable that doubles', `a=a; ${'a=$a$a; '.repeat(60)}`],
  ['braces that multiply', `echo ${'{a,b}'.repeat(60)}`],
])('%s is too complex to read', (_, command) => expect([...read(command).risks]).toEqual(['too_complex']));

test("a user's entries extend the table", () => {
  const programs = programsSchema.parse({
    acme: { options: { text: '--env' } },
    'acme db wipe': { when: [{ lacks: '--preview', risk: 'drops_data' }] },
    'acme with': { operands: 'text program...' },
  });
  const risksOf = (command) => [...read(command, { programs }).risks];
  expect(risksOf('acme --env prod db wipe')).toEqual(['drops_data']);
  expect(risksOf('acme db wipe --preview')).toEqual([]);
  expect(risksOf('acme with prod git reset --hard')).toEqual(['discards_work']);
  expect(programsSchema.safeParse({ acme: { operands: 'reed...' } }).error.message).toMatch('expected roles');
});

describe('the condition runs', () => {
  const policy = policyOf({
    rules: [{ runs: ['git push', 'acme deploy --prod', 'rm -rf'], verdict: 'deny' }],
  });

  test.each([
    ['git -C web -c a=b --no-pager push origin', 'deny'],
    ['ls && env A=1 /usr/bin/git "push"', 'deny'],
    ['acme --region eu deploy web --prod', 'deny'],
    ['rm -f -r a', 'deny'],
    ['acme deploy', 'audit'],
    ['git stash push', 'audit'],
    ['git commit -m push; echo git push', 'audit'],
  ])('gives %s the verdict %s', (command, verdict) => {
    expect(decide(contextOf(), policy, { tool: 'run', args: { command } }).verdict).toBe(verdict);
  });

  test('does not hide the tool', () => expect(isVisible(contextOf(), policy, 'run', undefined)).toBe(true));

  test.each([
    [{ runs: ['git *'] }, 'no wildcard'],
    [{ runs: ['git'], stage: 'result' }, 'no call to read'],
  ])('refuses %j', (rule, message) => {
    const { error } = policySchema.safeParse({ name: 'p', rules: [{ ...rule, verdict: 'deny' }] });
    expect(error.message).toMatch(message);
  });
});
