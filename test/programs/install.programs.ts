// Installs the last commit as the manual says, with a new home folder and the Node that runs this test.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const ROUTES = {
  'a git URL': 'npm install -g --install-links "git+file://$HOME/source"',
  'a tarball': 'cd source && npm pack --loglevel=warn && npm install -g ./callward-*.tgz',
  'a checkout': 'cd source && npm run prepare && npm link',
};

const self = { uid: process.getuid(), gid: process.getgid() };
const ACCOUNTS =
  self.uid === 0
    ? { 'an ordinary user': { uid: 65534, gid: 65534 }, root: self }
    : { 'an ordinary user': self };

const every = Object.keys(ROUTES).flatMap((route) => Object.keys(ACCOUNTS).map((user) => [route, user]));
// Each takes a minute or more. Installing from git makes a tarball and installs that, so it covers the most.
const cases = process.env.CALLWARD_TEST_INSTALLS === 'all' ? every : every.slice(0, 1);

function newHome({ uid, gid }) {
  // Not in the test run's own folder, which an ordinary user may not enter.
  const home = mkdtempSync(join(tmpdir(), 'callward-install-'));
  execFileSync('git', ['clone', '--quiet', '--no-hardlinks', '.', join(home, 'source')]);
  // With an empty cache, npm would download a gigabyte of package descriptions.
  const cache = join(process.env.npm_config_cache ?? join(homedir(), '.npm'), '_cacache');
  if (existsSync(cache)) cpSync(cache, join(home, '.npm/_cacache'), { recursive: true });
  execFileSync('chown', ['-R', `${uid}:${gid}`, home]);
  return home;
}

function environment(home) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry$)|CALLWARD_|XDG_|NODE_ENV$)/i.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    HOME: home,
    PATH: `${home}/global/bin:${process.env.PATH}`,
    npm_config_prefix: `${home}/global`,
    // As for a user with no route to GitHub. With these, the test contacts only the package registries.
    RE2_DOWNLOAD_FORCE_BUILD: '1',
    SCARF_ANALYTICS: 'false',
  };
}

test.each(cases)(
  `%s installs with no warning about Node, and runs the demo, as %s on Node ${process.versions.node}`,
  async (route, user) => {
    const home = newHome(ACCOUNTS[user]);
    const options = { ...ACCOUNTS[user], cwd: home, env: environment(home), maxBuffer: Infinity };
    const run = (script) => promisify(execFile)('sh', ['-c', script], options);
    try {
      expect((await run(ROUTES[route])).stderr).not.toContain('EBADENGINE');
      const { stdout, stderr } = await run('callward demo');
      expect(stderr).not.toContain('setting up re2');
      expect(stdout).toContain('AWS_ACCESS_KEY_ID=[redacted:aws_access_key]');
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  },
  1_200_000,
);
