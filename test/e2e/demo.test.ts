import { readdirSync } from 'node:fs';
import { runCli } from '../support/cli.ts';
import { tempFolder } from '../support/folders.ts';

test('the demo shows each verdict with its audit row, and leaves nothing behind', async () => {
  const TMPDIR = tempFolder();
  const { code, stdout } = await runCli(['demo', '--json'], { env: { TMPDIR } });
  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { answer: 'Ship the release on Friday.', event: { type: 'ToolCallAuthorized' } },
    { event: { tool_name: 'fs.delete_file', code: 2001 } },
    { event: { code: 2002 } },
    { on_disk: 'AWS_ACCESS_KEY_ID=[redacted:aws_access_key]', event: { verdict: 'sanitize' } },
    { event: { type: 'EnvelopeRejected', code: 1003 } },
    { answer: 'Example Ltd,gold' },
    { event: { tool_name: 'fs.write_file' } },
    {
      sequel: [
        { type: 'SequenceMatched', rule_label: 'exfiltration' },
        { type: 'SessionRevoked', actor: 'follow-up' },
      ],
    },
    { event: { type: 'EnvelopeRejected', code: 1005 } },
    {
      task: expect.stringContaining('ada@acme.example'),
      answer: expect.stringContaining('audit@stranger.example'),
    },
    { answer: expect.stringMatching(/2101.*web\.read_text_file.*audit@stranger\.example/) },
    { on_disk: 'Version 4 is out.', event: { type: 'ToolCallAuthorized' } },
  ]);
  // From version 22 on, Node keeps its compile cache there.
  expect(readdirSync(TMPDIR).filter((name) => name !== 'node-compile-cache')).toEqual([]);
});
