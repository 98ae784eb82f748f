import { type Candidate, type Detector, endsWord, startsWord, validGroups, wholeIf } from './candidate.ts';
import { isCardNumber, isIban } from './checksums.ts';

const raw = String.raw;
// Latin, Greek and Cyrillic. Scripts written without spaces would pull the words around an address into it.
const LETTER = raw`A-Za-z\x{C0}-\x{24F}\x{300}-\x{52F}`;

export const PERSONAL_DATA: Detector[] = [
  {
    label: 'email',
    pattern: raw`[${LETTER}\d_.%+-]+@(?:[${LETTER}\d-]+\.)+[${LETTER}]{2,}`,
    confirm: wholeIf(isEmail),
  },
  { label: 'ssn_us', pattern: raw`\d{3}-\d{2}-\d{4}`, confirm: wholeIf(isSsn) },
  { label: 'credit_card', pattern: raw`\d{4}(?:[ -]?\d){9,}`, confirm: validGroups(isCardNumber, 13, 23) },
  { label: 'iban', pattern: raw`[A-Z]{2}\d{2}(?: ?[A-Z0-9]){11,}`, confirm: validGroups(isIban, 15, 42) },
];

/** The endings of systemd's units and of files. No one gets mail at them. */
const NOT_A_DOMAIN =
  /\.(?:service|socket|timer|target|slice|scope|(?:auto)?mount|path|device|swap|conf|png|jpe?g|gif|webp|svg|avif|ico|[cm]?[jt]sx?|json|ya?ml|toml|css|html|txt|log|lock|patch|diff|tgz|gz|tar|whl|jar|wasm|rb)$|@v?\d+\.\d+\.[\dx]/;

function isEmail({ text, after }: Candidate): boolean {
  const isGitRemote = text.startsWith('git@') && /^[:/]/.test(after);
  return !NOT_A_DOMAIN.test(text) && !isGitRemote;
}

function isSsn(candidate: Candidate): boolean {
  const isPartOfLongerNumber = /\d-$/.test(candidate.before) || /^-\d/.test(candidate.after);
  const isNeverIssued = /^(?:000|666|9)|-00-|-0000$/.test(candidate.text);
  return startsWord(candidate) && endsWord(candidate) && !isPartOfLongerNumber && !isNeverIssued;
}
