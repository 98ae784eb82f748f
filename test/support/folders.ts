import { execFile } from 'node:child_process';
import { existsSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { embeddedPostgres } from '../../apps/cli/src/servers/postgres.ts';

const root = process.env.CALLWARD_TEST_ROOT;

/** A new, private folder. It is removed when the test run ends. */
export const tempFolder = () => mkdtempSync(join(root, 't-'));

/** Writes a config, given as an object or as text, and returns the file. */
export function writeConfig(config, file = join(tempFolder(), 'callward.yaml')) {
  writeFileSync(file, typeof config === 'string' ? config : stringify(config));
  return file;
}

/** A data folder with an empty database in it. `initdb` is slow, so it runs once and its result is copied. */
export async function seededDataDir(dataDir = tempFolder()) {
  const template = join(root, 'template');
  if (!existsSync(template)) {
    const draft = tempFolder();
    await embeddedPostgres({ dataDir: draft, report: () => {} });
    try {
      renameSync(draft, template);
    } catch (error) {
      if (!existsSync(template)) throw error;
    }
  }
  await promisify(execFile)('cp', [
    '-Rp',
    join(template, 'postgres'),
    join(template, 'postgres.key'),
    dataDir,
  ]);
  return dataDir;
}
