import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const { projects, exec } = JSON.parse(readFileSync('nest-cli.json', 'utf8'));

test.each([
  ['application', 'apps', 'main'],
  ['library', 'libs', 'index'],
])('nest-cli.json lists every %s', (type, folder, entryFile) => {
  const names = readdirSync(folder).filter((name) => existsSync(`${folder}/${name}/src/${entryFile}.ts`));
  const described = (root) => ({ type, root, sourceRoot: `${root}/src`, entryFile });
  const listed = Object.entries(projects).filter(([, project]) => project.type === type);
  expect(Object.fromEntries(listed)).toEqual(
    Object.fromEntries(names.map((name) => [name, described(`${folder}/${name}`)])),
  );
});

test.each([
  ['follow-up', 'Usage: callward serve [options]'],
  ['cli', 'Usage: callward [options]'],
])('what `nest start %s` runs takes the flags of its command', (app, usage) => {
  expect(execSync(`${exec} dist/apps/${app}/src/main --help`, { encoding: 'utf8' })).toContain(usage);
});
