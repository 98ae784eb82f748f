import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { localDefaults, profileOf, serverDefaults } from '#policy';

const servers = parse(readFileSync('test/libs/policy/flow/tool-lists.yaml', 'utf8')).map((server) => {
  const [readOnly, others] = [server.read_only, server.others].map((names) => names?.split(' ') ?? []);
  return { ...server, readOnly, names: [...readOnly, ...others] };
});
const settingsOf = (profile) => serverDefaults(servers.find((server) => server.profile === profile).names);

test.each(servers)('every tool of $server has settings from its profile', ({ profile, names, readOnly }) => {
  expect(profileOf(names).name).toBe(profile);
  const settings = serverDefaults(names);
  expect(names.filter((name) => !settings(name).effect || !settings(name).returns)).toEqual([]);
  // The one exception writes the browser's cookies to a file.
  expect(readOnly.filter((name) => /send|destroy/.test(settings(name).effect))).toEqual(
    profile === 'playwright' ? ['browser_storage_state'] : [],
  );
});

test.each([
  ['only its issues', 'issue_read issue_write list_issue_types', 'github'],
  ['only its repositories', 'get_file_contents get_latest_release', 'github'],
  ['the tools that GitLab has too', 'get_file_contents push_files create_issue create_branch', undefined],
  ['common names', 'read_file write_file list_directory', undefined],
])('a server that lists %s', (_, names, profile) => {
  expect(profileOf(names.split(' '))?.name).toBe(profile);
});

test('a profile corrects annotations that would hold ordinary work', () => {
  const destructive = { destructiveHint: true };
  expect(settingsOf('filesystem')('edit_file', destructive).effect).toBe('write');
  expect(settingsOf('playwright')('browser_click', destructive).effect).toBe('write');
  expect(settingsOf('github')('delete_file', destructive).effect).toBe('destroy');
});

test.each([
  ['github.issue_read', 'read'],
  ['plugin_playwright_playwright.browser_click', 'write'],
  ['git.git_status', 'read'],
  ['crm.get_customer', undefined],
  ['gitlab.git_status', undefined],
  ['builtin.TodoWrite', 'write'],
  ['builtin.Artifact', undefined],
])('%s, which an agent runs itself, has the effect %s', (tool, effect) => {
  expect(localDefaults(tool).effect).toBe(effect);
});
