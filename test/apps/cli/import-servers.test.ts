import { importServers } from '../../../apps/cli/src/init/import-servers.ts';

test.each([
  [{ url: 'https://a.example/mcp', oauth: {} }, /It needs a browser sign-in.*connectors login crm`$/],
  [{ url: 'https://a.example/mcp' }, /If it needs a browser sign-in/],
  [{ url: 'https://a.example/mcp', headers: { Authorization: 'Bearer x' } }, /^imported "crm"$/],
  [{ command: 'crm' }, /^imported "crm"$/],
])('says whether %j needs a sign-in', (entry, line) => {
  const { report } = importServers(
    { servers: [{ name: 'crm', entry }], project: '/p', syntax: 'editor' },
    '/p',
  );
  expect(report).toEqual([expect.stringMatching(line)]);
});
