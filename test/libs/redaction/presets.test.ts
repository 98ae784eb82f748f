import { compileSanitizer, PRESETS } from '#redaction';

// Assembled here, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3'.repeat(length).slice(0, length);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

const SECRETS = [
  ['aws_access_key', `AKIA${'IOSFODNN7EXAMPLE'}`],
  ['aws_secret_key', `wJalrXUtnFEMI/K7MDENG/${'bPxRfiCYEXAMPLEKEY'}`],
  ['aws_secret_key', 'a1'.repeat(20), 'aws_secret_access_key = '],
  ['openai_key', `sk-${filler(48)}`],
  ['openai_key', `sk-proj-${filler(30)}_-${filler(30)}`],
  ['anthropic_key', `sk-ant-api03-${filler(90)}`],
  ['bearer_token', 'FAKE0000token1111==', 'Bearer '],
  ['bearer_token', 'short', 'authorization: bearer '],
  ['email', 'mira.k+tag@mail.example.org'],
  ['email', 'jörg@bücher.example'],
  ['ssn_us', '123-45-6789'],
  ['credit_card', '4111111111111111'],
  ['credit_card', '5555-5555-5555-4444'],
  ['credit_card', '3782 822463 10005'],
  ['credit_card', '4111 1111 1111 1111', 'order 12 '],
  ['github_token', `ghp_${filler(36)}`],
  ['github_token', `github_pat_${filler(22)}_${filler(59)}`],
  ['slack_token', `xoxb-1234567890-${filler(24)}`],
  ['private_key', `${pem('BEGIN')}\nDEK-Info: AES-128-CBC,00\n\n${filler(64)}\nab==\n${pem('END')}`],
  ['private_key', `${pem('BEGIN')}\n${filler(64)}\n${filler(30)}`],
  ['jwt', `eyJ${filler(17)}.eyJ${filler(30)}.${filler(43)}`],
  ['iban', 'DE89370400440532013000'],
  ['iban', 'GB82 WEST 1234 5698 7654 32'],
];

const sanitizeAll = compileSanitizer({ presets: PRESETS });

test('every preset has an example', () => {
  expect(new Set(['secrets', ...SECRETS.map(([preset]) => preset)])).toEqual(new Set(PRESETS));
});

describe.each(SECRETS.map(([preset, secret, lead = '']) => ({ preset, secret, lead })))(
  '$preset $secret',
  ({ preset, secret, lead }) => {
    test.each([
      ['alone', (text) => text],
      ['twice in prose', (text) => `📦 größe: ${text}, or (${text}).`],
      ['in JSON', (text) => JSON.stringify({ a: [`x\n${text}\t"y"`] }, null, 2)],
      ['in JSON in JSON', (text) => JSON.stringify([JSON.stringify({ a: `x\n${text}` })])],
      ['in a log line', (text) => `INFO ${JSON.stringify({ a: `x\n${text}` })}`],
    ])('is hidden %s', (_, place) => {
      const [dirty, clean] = [place(lead + secret), place(`${lead}[redacted:${preset}]`)];
      expect(compileSanitizer({ presets: [preset] })(dirty)).toBe(clean);
      expect(sanitizeAll(dirty)).toBe(clean);
    });
  },
);

test.each([
  'AKIAIOSFODNN7EXAMPLETOOLONG',
  '2fd4e1c67a2d28fced849ee1bb76e7391b93eb12',
  'AbstractSingletonProxyFactoryBeanBuilder',
  '/home/Mira/projects/website/src/index2ab',
  filler(400),
  'task-abcdefghijklmnopqrstuvwxyz sk-learn-is-a-library-for-python',
  'the bearer of bad news uses Bearer authentication',
  'lodash@4.17.21 @scope/name icon@2x.png git@code.example:team/app.git',
  '000-12-3456 123-00-4567 1123-45-67890 10-123-45-6789 2027-01-02',
  '4111111111111112 1311768467463790321 1798896000009 0.4111111111111111',
  '4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1',
  '123e4567-e89b-12d3-a456-426614174000',
  `a file that starts with ${pem('BEGIN')} is a key`,
  `-----BEGIN PUBLIC KEY-----\n${filler(64)}\n-----END PUBLIC KEY-----`,
  'DE89370400440532013001',
])('the look-alike %s is left alone', (text) => {
  expect(sanitizeAll(text)).toBe(text);
});

test('numbers that stand side by side are each found', () => {
  expect(sanitizeAll('4111 1111 1111 1111 5555555555554444 12 29')).toBe(
    '[redacted:credit_card] [redacted:credit_card] 12 29',
  );
  expect(sanitizeAll('BE68 5390 0754 7034 DE89370400440532013000 EUR')).toBe(
    '[redacted:iban] [redacted:iban] EUR',
  );
});
