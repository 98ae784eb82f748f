import {
  type Candidate,
  type Confirm,
  endsWord,
  type Range,
  startsWord,
  validGroups,
  wholeIf,
} from './candidate.ts';
import { isCardNumber, isIban } from './checksums.ts';

export const PRESETS = [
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

export const CREDENTIAL_PRESETS = PRESETS.filter(
  (preset) => !['email', 'ssn_us', 'credit_card', 'iban'].includes(preset),
);

export interface Detector {
  /** RE2 syntax, with no assertion but `\b`. */
  pattern: string;
  /** Without it, every match is hidden whole. */
  confirm?: Confirm;
}

const raw = String.raw;
// Latin, Greek and Cyrillic. Scripts written without spaces would pull the words around an address into it.
const LETTER = raw`A-Za-z\x{C0}-\x{24F}\x{300}-\x{52F}`;
const KEY_LABEL = '[A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----';

export const DETECTORS: Record<Preset, Detector> = {
  aws_access_key: {
    pattern: '(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}',
    confirm: wholeIf((candidate) => startsWord(candidate) && endsWord(candidate)),
  },
  aws_secret_key: { pattern: '[A-Za-z0-9/+]{40,}', confirm: wholeIf(isAwsSecret) },
  openai_key: { pattern: raw`\bsk-(?:(?:proj|svcacct|admin|None)-[\w-]{16,}|[A-Za-z0-9]{20}[\w-]*)` },
  anthropic_key: { pattern: raw`\bsk-ant-[\w-]{16,}` },
  bearer_token: { pattern: raw`\b(?i:bearer[ \t]+)+[\w.~+/-]*[\w~+/-]=*`, confirm: tokenAfterBearer },
  email: {
    pattern: raw`[${LETTER}\d_.%+-]+@(?:[${LETTER}\d-]+\.)+[${LETTER}]{2,}`,
    confirm: wholeIf(isEmail),
  },
  ssn_us: { pattern: raw`\d{3}-\d{2}-\d{4}`, confirm: wholeIf(isSsn) },
  credit_card: { pattern: raw`\d{4}(?:[ -]?\d){9,}`, confirm: validGroups(isCardNumber, 13, 23) },
  github_token: { pattern: raw`gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{22,}` },
  slack_token: { pattern: raw`(?:xoxe\.)?(?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{9,}` },
  private_key: {
    pattern: `-----BEGIN ${KEY_LABEL}(?:-{0,4}[^-])*(?:-----END ${KEY_LABEL})?`,
    confirm: keyBlock,
  },
  jwt: { pattern: raw`eyJ[\w-]{8,}\.e[\w-]{2,}\.[\w-]*` },
  iban: { pattern: raw`[A-Z]{2}\d{2}(?: ?[A-Z0-9]){11,}`, confirm: validGroups(isIban, 15, 42) },
};

// The key has no prefix. Unless it is labelled, its mix of cases must set it apart from a digest, path or name.
function isAwsSecret({ text, before, after }: Candidate): boolean {
  if (text.length !== 40) return false;
  if (/secret[ _-]?(?:access[ _-]?)?key\W{1,8}$/i.test(before)) return true;
  const count = (letters: RegExp) => text.match(letters)?.length ?? 0;
  return count(/[A-Z]/g) >= 9 && count(/[a-z]/g) >= 6 && !after.startsWith('=');
}

// In prose ("bearer bonds", "Bearer authentication") an ordinary word follows.
function tokenAfterBearer({ text, before }: Candidate): Range[] {
  const start = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\t')) + 1;
  const token = text.slice(start);
  const isWord = token.length < 8 || (token.length < 20 && /^[A-Z]?[a-z-]+$/.test(token));
  return isWord && !/authorization\W{1,8}$/i.test(before) ? [] : [[start, text.length]];
}

function isEmail({ text, after }: Candidate): boolean {
  const isImage = /@\dx\.(?:png|jpe?g|gif|webp|svg|avif)$/.test(text);
  const isGitRemote = text.startsWith('git@') && /^[:/]/.test(after);
  return !isImage && !isGitRemote;
}

function isSsn(candidate: Candidate): boolean {
  const isPartOfLongerNumber = /\d-$/.test(candidate.before) || /^-\d/.test(candidate.after);
  const isNeverIssued = /^(?:000|666|9)|-00-|-0000$/.test(candidate.text);
  return startsWord(candidate) && endsWord(candidate) && !isPartOfLongerNumber && !isNeverIssued;
}

// A key that was cut short is hidden to its last line of base64; a header alone is only a mention.
function keyBlock({ text }: Candidate): Range[] {
  if (text.includes('-----END ')) return [[0, text.length]];
  let end = 0;
  for (const line of text.matchAll(/[A-Za-z\d+/=]+/g)) {
    if (line[0].length >= 16) end = line.index + line[0].length;
  }
  return end === 0 ? [] : [[0, end]];
}
