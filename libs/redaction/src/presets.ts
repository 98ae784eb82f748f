import { type Candidate, type Detector, wholeIf } from './detectors/candidate.ts';
import { LABELLED, tokenAfterBearer } from './detectors/labelled.ts';
import { PERSONAL_DATA } from './detectors/personal-data.ts';
import { PRIVATE_KEY } from './detectors/private-key.ts';
import { isRandom } from './detectors/randomness.ts';
import { TOKENS } from './detectors/tokens.ts';

export const PRESETS = [
  'secrets',
  'aws_access_key',
  'aws_secret_key',
  'openai_key',
  'anthropic_key',
  'bearer_token',
  'email',
  'ssn_us',
  'credit_card',
  'github_token',
  'slack_token',
  'private_key',
  'jwt',
  'iban',
] as const;

export type Preset = (typeof PRESETS)[number];

/** Where two find the same text, the earlier one names it. */
const CREDENTIALS = [...TOKENS, PRIVATE_KEY, ...LABELLED];

/** Too eager for every result, so only a rule that names the preset gets these. */
const EAGER: Detector[] = [
  { label: 'aws_secret_key', pattern: '[A-Za-z0-9/+]{40,}', confirm: wholeIf(isAwsSecret) },
  {
    label: 'bearer_token',
    pattern: String.raw`(?i:bearer[ \t]+)+[\w.~+/-]*[\w~+/-]=*`,
    confirm: tokenAfterBearer(isBearerToken),
  },
];

export function detectorsOf(presets: readonly Preset[]): Detector[] {
  const isNamed = ({ label }: Detector) => presets.some((preset) => preset === label);
  return [
    ...(presets.includes('secrets') ? CREDENTIALS : CREDENTIALS.filter(isNamed)),
    ...[...EAGER, ...PERSONAL_DATA].filter(isNamed),
  ];
}

// Unless it is labelled, its mix of cases must set it apart from a digest, path or name.
function isAwsSecret({ text, before, after }: Candidate): boolean {
  if (text.length !== 40) return false;
  if (/secret[ _-]?(?:access[ _-]?)?key\W{1,8}$/i.test(before)) return true;
  const count = (letters: RegExp) => text.match(letters)?.length ?? 0;
  return count(/[A-Z]/g) >= 9 && count(/[a-z]/g) >= 6 && !after.startsWith('=') && isRandom(text);
}

// In prose ("bearer bonds", "Bearer authentication") an ordinary word follows.
function isBearerToken(token: string, before: string): boolean {
  const isWord = token.length < 8 || (token.length < 20 && /^[A-Z]?[a-z-]+$/.test(token));
  return !isWord || /authorization\W{1,8}$/i.test(before);
}
