import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { diskOf } from '../../../apps/gateway/src/connectors/mcp/stdio/disk.ts';
import { RealPaths } from '../../../apps/gateway/src/pipeline/real-paths.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'real-paths-')));
const at = (path) => join(root, path);
const launch = (command, ...args) =>
  diskOf({ command, cwd: root, args: args.map((text) => ({ expand: () => ({ text }) })) });

beforeAll(() => {
  for (const folder of ['project', 'other']) mkdirSync(at(folder));
  for (const file of ['project/.env', 'other/key']) writeFileSync(at(file), '');
  symlinkSync('.env', at('project/notes'));
  symlinkSync('../other', at('project/out'));
  symlinkSync('../other/planned', at('project/dangling'));
  symlinkSync('loop', at('project/loop'));
  symlinkSync('project', at('alias'));
});
afterAll(() => rmSync(root, { recursive: true }));

test("a server's relative paths start from the folders that it is given, and else from its own", () => {
  expect(launch('npx', '-y', 'server', 'project', `--root=${at('other')}`).bases).toEqual([
    at('project'),
    at('other'),
    root,
  ]);
  expect(launch('server').bases).toEqual([root]);
});

test.each([
  ['project/notes', 'project/.env'],
  ['project/out/new/file', 'other/new/file'],
  ['project/dangling', 'other/planned'],
  ['project/key', 'other/key'],
  ['project/missing', undefined],
  ['project/loop', undefined],
])('%s is really %s', (path, real) => {
  expect(new RealPaths({ bases: [at('project'), at('other')] }, {}).get(at(path))).toBe(real && at(real));
});

test('a path that was written whole is looked for nowhere else', () => {
  const path = at('project/key');
  expect(new RealPaths({ bases: [at('project'), at('other')] }, { path }).get(path)).toBeUndefined();
});

test('a missing file does not seem to exist because the project is behind a link', () => {
  expect(new RealPaths({ bases: [at('alias')] }).get(at('alias/.env.local'))).toBeUndefined();
});

test.each([
  [['-v', `${at('project')}:/projects/a:ro`]],
  [['--mount', `type=bind,src=${at('project')},dst=/projects/a`]],
])("a container's links are followed through its mounts: %j", (mount) => {
  const paths = new RealPaths(launch('docker', 'run', '-i', ...mount, 'mcp/filesystem', '/projects'), {});
  expect(paths.get('/projects/a/notes')).toBe('/projects/a/.env');
  expect(paths.get(at('project/notes'))).toBeUndefined();
});

test('a folder is ignored if a .gitignore plainly names it', () => {
  writeFileSync(at('project/.gitignore'), '/lib/\r\nes\r\n# docs\r\npublic/*\r\n!public/index.html\r\n');
  const paths = new RealPaths({ bases: [at('project')] }, {});
  const names = ['lib', 'es', 'web/es', 'web/lib', 'docs', 'public'];
  expect(names.filter((name) => paths.isIgnored(at(`project/${name}`)))).toEqual(['lib', 'es', 'web/es']);
});
