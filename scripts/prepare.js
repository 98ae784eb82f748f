// Installs and builds whatever is missing or stale. It runs in a fresh clone, so it imports nothing but Node.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const STAMP = 'dist/.sources';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const read = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : undefined);

function run(doing, command, args, env = {}) {
  console.error(`callward: ${doing}`);
  // Stdout stays clean for `npm pack --json` and for the command that follows.
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], env: { ...process.env, ...env } });
  if (status === 0) return;
  console.error(`callward: failed while ${doing}`);
  process.exit(1);
}

/** The npm that runs this script passes its own flags down, `--global` and `--dry-run` among them. */
function npm(doing, args) {
  const here = ['--prefix', '.', '--global=false', '--location=project', '--dry-run=false'];
  run(doing, 'npm', [...args, ...here, '--no-audit', '--no-fund', '--loglevel=error']);
}

function installDependencies() {
  const packagesIn = (file) => JSON.parse(read(file) ?? '{}').packages ?? {};
  const installed = packagesIn('node_modules/.package-lock.json');
  const isMissing = ([path, { version, optional }]) =>
    path && !optional && installed[path]?.version !== version;
  if (!Object.entries(packagesIn('package-lock.json')).some(isMissing)) return;
  // Not `npm ci`, which would throw away a compiled re2. No other package needs its install script.
  npm('installing dependencies', [
    'install',
    '--no-save',
    '--install-links=false',
    '--include=dev',
    '--ignore-scripts',
  ]);
}

/** Even with nothing to do, the builds take seconds, which every start would pay. */
function sourcesDigest() {
  const sources = ['apps', 'libs', 'bench', 'scripts']
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => /\.(tsx?|css|html|svg)$/.test(file))
    .sort();
  const hash = createHash('sha256');
  for (const file of ['package-lock.json', 'tsconfig.json', ...sources])
    hash.update(`${file}\0${read(file)}\0`);
  return hash.digest('hex');
}

const digest = sourcesDigest();
const stale = read(STAMP) !== digest;
// A package holds the build and the dependencies, but no binary of re2: that depends on the Node that installs it.
// `npm run prepare` is not that, but a checkout being set up.
const packaging =
  process.env.npm_lifecycle_event === 'prepare' && !process.env.npm_command?.startsWith('run');

installDependencies();
if (!packaging) await import('./set-up-re2.js');
if (stale) {
  run('building', process.execPath, ['node_modules/typescript-7/bin/tsc']);
  run('bundling the hook', process.execPath, ['scripts/bundle-hook.js']);
  run('building the console', process.execPath, ['node_modules/vite/bin/vite.js', 'build', 'apps/console'], {
    NODE_ENV: 'production',
  });
  writeFileSync(STAMP, digest);
}
