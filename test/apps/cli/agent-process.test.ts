import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { tempFolder } from '../../support/folders.ts';

const built = new URL('../../../dist/apps/cli/src/sessions/agent-process.js', import.meta.url);

// Root may enter any folder, so it becomes an ordinary user first.
const RUN = `
  import { AgentProcess } from '${built.href}';
  if (process.getuid() === 0) process.setuid(1234);
  process.exit(await new AgentProcess().run(process.argv[1], [], process.env));`;

test.each([
  ['no-such-program', 127, 'no such program'],
  ['passwd', 126, 'EACCES'],
  ['/etc/passwd', 126, 'EACCES'],
])('with a closed folder on the PATH, the agent %s ends in %i', (program, code, reason) => {
  const closed = tempFolder();
  chmodSync(closed, 0o600);
  const { status, stderr } = spawnSync(process.execPath, ['--input-type=module', '--eval', RUN, program], {
    env: { PATH: `${closed}:/etc` },
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: code, stderr: expect.stringContaining(reason) });
});
