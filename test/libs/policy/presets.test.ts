import { compilePolicy, policySchema, presetRulesFor, RULE_PRESETS } from '#policy';
import { tryAt } from './compile.ts';

const { rules, ...fields } = policySchema.parse({ name: 'p', rules: presetRulesFor([], RULE_PRESETS) });
const policy = compilePolicy({
  ...fields,
  id: 1,
  version: 1,
  rules: rules.map((rule, id) => ({ ...rule, id })),
});
const judge = (stage, tool_name, args) => tryAt(policy, stage, tool_name, args);
const lines = (text) => text.trim().split(/\s*\n\s*/);

// Every command and address here is only a string for the evaluator.
describe('block_destructive_shell', () => {
  test.each([
    ...lines(String.raw`
      rm -rf /
      rm -rf ./build
      rm -fr data
      rm -Rf data
      rm -r -f data
      rm -f -v -r data
      rm --recursive --force data
      rm data -rf
      rm -r /
      rm -r "$HOME"
      /bin/rm -rf data
      \rm -rf data
      cd /srv && rm -rf *
      ls; sudo -u root rm -rf /var
      LANG=C rm -rf data
      echo $(rm -rf data)
      bash -c "rm -rf data"
      find . -name x -exec rm -rf {} +
      ls | xargs -0 rm -rf
      for d in a b; do rm -rf $d; done
      docker exec web rm -rf /data
      find / -type f -delete
      chmod -R 777 /
      mkfs.ext4 /dev/sda1
      sudo mkfs -t xfs /dev/nvme0n1
      wipefs -a /dev/sdb
      dd if=/dev/zero of=/dev/sda bs=1M
      cat image.iso > /dev/sdb
      shred -n 3 /dev/nvme0n1
      :(){ :|:& };:
      bomb() { bomb | bomb & }; bomb
      sudo shutdown -h now`),
    'ls\nrm -rf data',
  ])('denies %j', (command) => {
    expect(judge('mcp', 'ci.run', { command }).verdict).toBe('deny');
  });

  test.each(
    lines(String.raw`
      rm notes.txt
      rm -f notes.txt
      rm -r build
      rm my-rf
      rm a.txt && tar -rf all.tar b.txt
      git rm -rf --cached build
      docker rm -f web
      echo "never type rm -rf /"
      grep -rn "rm -rf" scripts
      git commit -m "Stop calling mkfs"
      man mkfs
      confirm -rf
      chmod -R 755 /srv/site
      find . -name '*.pyc' -delete
      dd if=/dev/urandom of=sample.bin count=1
      dd if=/dev/sda of=/dev/null
      make > /dev/null 2>&1
      cat reboot.log
      f() { ls | wc -l; }`),
  )('lets %j through', (command) => {
    expect(judge('mcp', 'shell.exec', { command }).verdict).toBe('audit');
  });

  test.each([
    ['deny', 'shell.run', { script: 'rm -rf /' }],
    ['deny', 'Bash', { command: 'rm -rf /' }],
    ['deny', 'box.exec', { input: { lines: ['ls', 'rm -rf /'] } }],
    ['deny', 'ci.run', { cmd: 'rm -rf /' }],
    ['deny', 'ci.run', { command: 'rm', args: ['-rf', '/'] }],
    ['deny', 'ci.run', { command: ['dd', 'if=/dev/zero', 'of=/dev/sda'] }],
    ['deny', 'ci.run', { command: ['bash', '-lc', 'rm -rf /'] }],
    ['deny', 'ci.run', { command: 'rm', args: ['-r', '-f', '/'] }],
    ['deny', 'ci.run', { command: ['rm', '--recursive', '--force', '/'] }],
    ['deny', 'ci.run', { command: ['sudo', '/bin/rm', '-rf', '/'] }],
    ['deny', 'ci.run', { command: 'sudo', args: ['dd', 'of=/dev/sda'] }],
    ['deny', 'ci.run', { command: ['sudo', 'mkfs.ext4', '/dev/sda1'] }],
    ['deny', 'ci.run', { command: ['ssh', 'web', 'rm -rf /'] }],
    ['audit', 'ci.run', { command: ['rm', '-r', 'build'] }],
    ['audit', 'ci.run', { command: ['sudo', 'tar', '-rf', 'all.tar', 'b.txt'] }],
    ['audit', 'ci.run', { command: ['git', 'rm', '-rf', 'build'] }],
    ['audit', 'fs.write_file', { path: 'clean.sh', content: 'rm -rf build' }],
    ['audit', 'editor.edit', { command: 'create', file_text: 'rm -rf build' }],
  ])('gives %s to %s %j', (verdict, tool, args) => {
    expect(judge('mcp', tool, args).verdict).toBe(verdict);
  });
});

describe('block_ssrf_egress', () => {
  const verdictOn = (host) => judge('egress', 'http.get', { url: `http://${host}/` }).verdict;

  test.each(
    `169.254.169.254 metadata.google.internal [fd00:ec2::254] 10.1.2.3 172.31.255.255 192.168.0.1 127.0.0.1:8090
     0x7f.1 2130706433 0.0.0.0 LOCALHOST app.localhost [::1] [::ffff:10.0.0.1] [fe80::1] [fc00::1]`.split(
      /\s+/,
    ),
  )('denies %s', (host) => expect(verdictOn(host)).toBe('deny'));

  test.each(
    '172.32.0.1 192.169.0.1 203.0.113.7 10.shop.example localhost.shop.example [2001:db8::1]'.split(' '),
  )('lets %s through', (host) => expect(verdictOn(host)).toBe('allow'));
});

describe.each([
  {
    preset: 'block_secrets_in_args',
    stage: 'mcp',
    flagged: [
      'AKIAIOSFODNN7EXAMPLE',
      `aws_secret_access_key = ${'aB3/'.repeat(10)}`,
      `sk-proj-${'a1'.repeat(12)}`,
      `sk-ant-${'a1'.repeat(12)}`,
      `ghp_${'a1'.repeat(18)}`,
      'xoxb-1234567890-abc',
      'eyJhbGciOiJub25lIn0.e30a.c2ln',
      'Authorization: Bearer FAKE0000token1111',
      `-----BEGIN RSA PRIVATE KEY-----\n${'QUJD'.repeat(16)}`,
    ],
    spared: [
      'ASIAN markets',
      'risk-assessment-for-the-third-quarter',
      'bearer bonds',
      'a1'.repeat(20),
      'It begins "-----BEGIN PRIVATE KEY-----".',
    ],
  },
  {
    preset: 'block_pii_in_tool_results',
    stage: 'result',
    flagged: [
      'mira@example.org',
      'Write to mira@mail.example.org.',
      '{"to":"a@x.example"}',
      'SSN 123-45-6789.',
      '4111 1111 1111 1111',
      '378282246310005',
      'DE89 3704 0044 0532 0130 00',
      'GB82WEST12345698765432',
    ],
    spared: [
      'logo@2x.png',
      'git@code.example:team/site.git',
      'zod@4.6.7',
      '2027-01-02',
      '000-12-3456',
      '1-123-45-6789',
      '1311768467463790321',
      '1798848000000',
      '0.4111111111111111',
      '41111111-1111-4111-8111-111111111111',
    ],
  },
])('$preset', ({ stage, flagged, spared }) => {
  const flagsOn = (text) => judge(stage, 'crm.find', { rows: [{ text }] }).flags;

  test.each(flagged)('flags %j', (text) => expect(flagsOn(text)).not.toEqual([]));
  test.each(spared)('leaves %j alone', (text) => expect(flagsOn(text)).toEqual([]));
});
