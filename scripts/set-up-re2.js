// Downloads or compiles re2's binary, unless there is one that loads. Newer versions of npm do not run the install
// script of a bundled dependency, so Callward's own runs this. If npm skips that too, the first command does.
import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

function succeeds(work) {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

function fail(reason) {
  console.error(`callward: cannot set up re2: ${reason}`);
  process.exit(1);
}

if (!succeeds(() => require('re2'))) {
  const folder = dirname(require.resolve('re2'));
  if (!succeeds(() => accessSync(folder, constants.W_OK)))
    fail(`${folder} is not writable. Run \`callward --version\` once as the user who installed Callward.`);
  console.error('callward: setting up re2 (without a download it compiles, which takes a minute or two)');
  const args = ['run', 'install', '--prefix', folder, '--global=false', '--location=project'];
  const { status, error, stdout, stderr } = spawnSync('npm', args, { encoding: 'utf8', maxBuffer: Infinity });
  if (error) fail(`npm did not run (${error.message})`);
  if (status !== 0) {
    console.error(stdout + stderr);
    fail('compiling it takes Python, make, a C++ compiler and the headers of this Node.');
  }
}
