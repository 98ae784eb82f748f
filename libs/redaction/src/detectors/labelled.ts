import { type Candidate, type Detector, type Range, startsWord } from './candidate.ts';
import { isPlaceholder, isRandom } from './randomness.ts';

const raw = String.raw;
/** What stands between a label and its value in code, JSON, YAML, XML and settings files. */
const SEPARATOR = raw`[ \t"'\\\]]*(?::=|=>|[:=>])[ \t"'\x60\\]*`;

/** `label` is matched in any case, and `value` is what is hidden. */
function labelled(
  name: string,
  label: string,
  value: string,
  isSecret: (value: string, lead: string) => boolean,
): Detector {
  const lead = new RegExp(`^(?:${label})${SEPARATOR}`, 'i');
  return {
    label: name,
    pattern: `(?i:${label})${SEPARATOR}(?:${value})`,
    confirm({ text, before, after }: Candidate): Range[] {
      const start = lead.exec(text)?.[0].length ?? 0;
      const found = text.slice(start);
      const isCode = after.startsWith('(');
      return !isCode && !isPlaceholder(found) && isSecret(found, before + text.slice(0, start))
        ? [[start, text.length]]
        : [];
    },
  };
}

/** Most things that are called a key are no credential, so the name must say which key it is. */
const SECRET_KEY =
  /(?:api|access|secret|private|auth|app|application|account|admin|master|client|service|subscription|license|signing|encryption|write|role|shared)[ _.-]?key\W*$/i;
/** Cursors, request ids and the public halves of key pairs. */
const NOT_SECRET =
  /(?:page|paging|pagination|next|prev|previous|continuation|continue|cursor|sync|resume|change|delta|start|marker|idempotency|request|client|task|lock|progress|upload|csrf|xsrf|verification|key|sell|buy|from|to|base|quote)[_-]?token\W*$|(?:public|publishable)\w*\W*$/i;

function isLabelledSecret(value: string, lead: string): boolean {
  if (NOT_SECRET.test(lead) || (/key\W*$/i.test(lead) && !SECRET_KEY.test(lead))) return false;
  // An address on a blockchain, a publishable key, or a path.
  if (/^(?:0x[\da-fA-F]{40}$|pk[_.]|\.{0,2}\/[a-z]+\/)/.test(value)) return false;
  return isRandom(value);
}

function isBasicLogin(base64: string): boolean {
  const [, user = '', password] =
    /^([!-9;-~]*):([ -~]+)$/.exec(Buffer.from(base64, 'base64').toString()) ?? [];
  return password !== undefined && !isSamplePassword(password, user);
}

const SAMPLE_WORD =
  /^[a-z_ -]*(?:p[a@]ss|pwd|secret|token|key|changeme|example|sample|dummy|fake|test|redacted|hidden|masked|sesame)[a-z_ !-]*\d{0,4}!?$|^(?:foo|bar|baz|qux|pw|admin|root|guest|tiger|postgres|mysql|x-oauth-basic|p(?:@|%40)ssw[o0]rd|(?:abc)?1234?5?6?)+$/i;
const TEMPLATE = /[{}<>[\]()|\\…]|^[$%:#]\D|^%\w$|\.\.\.|^(.)\1*$|\*\*/;

function isSamplePassword(password: string, user: string): boolean {
  return (
    password.length < 4 ||
    password === user ||
    TEMPLATE.test(password) ||
    SAMPLE_WORD.test(password) ||
    isPlaceholder(password)
  );
}

const SAMPLE_HOST =
  /^(?:localhost|127\.|\[::1|(?:my|some|your)?[_-]?(?:host|hostname|server|proxy|domain|site|foo)\b|(?:[\w-]+\.)*(?:example|test|invalid)(?:\.(?:com|org|net))?(?![\w.-]))/i;
const SAMPLE_USER = /^(?:(?:my|some|your)?[_-]?user[_-]?(?:name)?|foo)$/i;

function passwordInUrl({ text, after }: Candidate): Range[] {
  const start = text.indexOf(':', 1) + 1;
  const [user, password] = [text.slice(3, start - 1), text.slice(start, -1)];
  const isSample = SAMPLE_HOST.test(after) || SAMPLE_USER.test(user);
  const isStrong =
    password.length >= 8 &&
    (isRandom(password) || /[A-Za-z].*\d|\d.*[A-Za-z]/.test(password.slice(0, 64).replace(/%\w\w/g, '')));
  // `http://host:8080?to=me@example.org` has a port and no password.
  const isPort = /^\d+[?#,;]/.test(password);
  const hasHost = /^[\w[$%{/]/.test(after);
  return !hasHost || isPort || isSamplePassword(password, user) || (isSample && !isStrong)
    ? []
    : [[start, text.length - 1]];
}

/** The token, if `isSecret` says so of it. */
export function tokenAfterBearer(isSecret: (token: string, before: string) => boolean) {
  return (candidate: Candidate): Range[] => {
    const { text, before } = candidate;
    const start = Math.max(text.lastIndexOf(' '), text.lastIndexOf('\t')) + 1;
    return startsWord(candidate) && isSecret(text.slice(start), before) ? [[start, text.length]] : [];
  };
}

const AWS_SECRET = '[A-Za-z0-9/+]{40,}';

/** Credentials with no prefix. Each is known by what stands beside it. */
export const LABELLED: Detector[] = [
  labelled(
    'aws_secret_key',
    'secret[ _-]?(?:access[ _-]?)?key',
    AWS_SECRET,
    (value) => value.length === 40 && isRandom(value),
  ),
  {
    // The file that AWS's console gives has the secret right after the key's id.
    label: 'aws_secret_key',
    pattern: raw`A[KS]IA[A-Z0-9]{16}[ \t,:;"']+${AWS_SECRET}|(?i:secret_access_key)[ \t]+${AWS_SECRET}`,
    confirm: ({ text }) =>
      /[^A-Za-z\d/+][A-Za-z\d/+]{40}$/.test(text) ? [[text.length - 40, text.length]] : [],
  },
  labelled('azure_key', 'AccountKey|SharedAccessKey', '[A-Za-z0-9/+]{43,}=*', isRandom),
  labelled('azure_sas', '[?&;]sig', '[A-Za-z0-9%/+]{43,}=*', (value) => /(?:%3D|=)$/i.test(value)),
  labelled('kubernetes_key', 'client-key-data', '[A-Za-z0-9/+]{100,}=*', isRandom),
  labelled('basic_auth', 'auth', '[A-Za-z0-9/+]{8,}=*', isBasicLogin),
  {
    label: 'basic_auth',
    pattern: raw`(?i:authorization)${SEPARATOR}(?i:basic) +[A-Za-z0-9/+]{8,}=*`,
    confirm: tokenAfterBearer(isBasicLogin),
  },
  {
    label: 'bearer_token',
    pattern: raw`(?i:bearer|authorization${SEPARATOR}(?:token|bot|api-?key))[ \t]+[\w.~+/-]{15,}[\w~+/-]=*`,
    confirm: tokenAfterBearer((token) => isRandom(token) && !isPlaceholder(token)),
  },
  { label: 'url_password', pattern: raw`://[^\s:/"'\x60]*:[^\s/"'\x60]+@`, confirm: passwordInUrl },
  labelled(
    'password',
    'passw(?:or)?d|passphrase|_pass|_pwd',
    raw`[\w+/~!@#%^*-][\w+/~!@#$%^*.-]{10,}[\w+/~!@#$%^*-]=*`,
    (value, lead) =>
      isLabelledSecret(value, lead) && !isSamplePassword(value, '') && !/^[a-z_]+\.\w/.test(value),
  ),
  labelled(
    'labelled_secret',
    'key|secret|token|secret_key_base',
    raw`[\w+/~-]{20}[\w+/~.-]*[\w+/~-]=*|[\w+/~-]{20}=*`,
    isLabelledSecret,
  ),
];
