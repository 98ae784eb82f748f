import { spellings } from './spellings.ts';
import type { Span } from './span.ts';

const raw = String.raw;
const MAX_LABEL_LENGTH = 64;
const CREDENTIAL_LABELS = [
  raw`passw(?:or)?d|passphrase|pwd|(?:[_-]|db|pg)pass|\bpass(?=\W?[:=])|\bpin`,
  raw`secret|token|credentials?|(?:api|access|secret|private|auth)[ _-]?key|authorization|bearer|identified by`,
];
/** `has_password` labels a yes or a no. */
const NOT_A_FLAG = raw`(?<!\b(?:has|is|use|needs?|requires?)[_-]?)`;
const QUOTE = raw`\\{0,8}["']`;

/** What stands between a label and its value. */
const SEPARATORS = [
  // `: "`, `=`, ` is `, `**: ` or the `>` of a tag
  raw`(?: is)?(?:[ \t"'\x60*\\:=>]|%(?:3[AD]|2[02])){1,12}`,
  // The two members of `{name: PGPASSWORD, value: ...}`
  raw`[\s"'\\,]{1,32}value[ "'\\:=]{1,12}`,
];

/**
 * A secret that is also an ordinary word or number, such as `postgres`. Hiding it everywhere would corrupt
 * results, so it is found only where it stands as a credential: after a label, or as the password of a URL.
 */
export class WeakSecret {
  readonly #patterns: { spelling: string; pattern: RegExp }[];

  /** `names` are further labels, such as the variable that holds it. */
  constructor(
    readonly secret: string,
    readonly names: readonly string[],
  ) {
    const labels = [...CREDENTIAL_LABELS, ...names.map((name) => raw`(?<![a-z\d])${escape(name)}`)];
    const label = raw`${NOT_A_FLAG}(?:${labels.join('|')})\d{0,2}`;
    const labelled = raw`${label}(?:${SEPARATORS.join('|')})|--[\w-]{0,32}${label}${QUOTE},\s{0,32}${QUOTE}`;
    const user = raw`(?::\\?/\\?/|%3A%2F%2F)[^\s/:]{0,128}(?::|%3A)`;
    this.#patterns = [...new Set(spellings(secret))].map((spelling) => {
      const value = escape(spelling);
      // The value comes first and its context is a bounded lookbehind, so the search is linear.
      const places = [
        raw`(?![\w-]|://)(?<=(?:${labelled})${value})`,
        raw`(?=@|%40)(?<=${user}${value})`,
        raw`(?![\w-])(?<=(?:-u |--user[ =])[^\s:]{1,128}:${value})`,
        // `user:password@host:5432` and `user:password@tcp(host)`, which have no scheme
        raw`(?=@[\w.-]{1,128}(?:[(/]|:\d))(?<=\w:${value})`,
      ];
      return { spelling, pattern: new RegExp(`${value}(?:${places.join('|')})`, 'gi') };
    });
  }

  isIn(text: string): boolean {
    return this.#patterns.some(({ spelling }) => text.includes(spelling));
  }

  /** `key` is the one that the text stands under, and `previous` the string before it in its list or object. */
  find(text: string, key = '', previous = ''): Span[] {
    if (!this.isIn(text)) return [];
    // `["--password", text]` and `{name: "PGPASSWORD", value: text}` have their label in the string before.
    const labels = previous.startsWith('-') || key.toLowerCase() === 'value' ? [key, previous] : [key];
    return labels.flatMap((label) => this.#findAfter(`${label.slice(-MAX_LABEL_LENGTH)}: `, text));
  }

  #findAfter(lead: string, text: string): Span[] {
    const spans: Span[] = [];
    for (const { spelling, pattern } of this.#patterns) {
      for (const { 0: found, index } of (lead + text).matchAll(pattern)) {
        const start = index - lead.length;
        if (start >= 0 && found === spelling)
          spans.push({ start, end: start + found.length, label: 'secret' });
      }
    }
    return spans;
  }
}

function escape(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
