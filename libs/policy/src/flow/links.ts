const WORD = /[^\s"<>`\\|]+/g;
const SCHEME = /[a-z][a-z\d+]{0,15}:\/\//i;
/** What joins a link to the text around it, as in `[a](b)`, `a,b` and `href='b'`. */
const BEFORE_LINK = /[^\p{L}\p{N}._@%+。．-]+/gu;
const POPULAR =
  'com|net|org|edu|gov|io|co|ai|dev|app|info|biz|xyz|top|site|online|link|click|me|ly|tk|ru|cn|de|uk|example';
const POPULAR_ENDING = new RegExp(`^(?:${POPULAR})$`, 'i');
/** Every link has one of these, and most text has none. */
const MAY_HOLD_LINK = new RegExp(
  `://|[。．]|\\.(?:(?:${POPULAR})\\b|[^\\s./?#]+(?:\\.\\S|\\.?[/?#]\\S)|(?<=www\\.))`,
  'i',
);
const NONE: readonly string[] = [];
const FILE_ENDING =
  /^(?:[cm]?[jt]sx?|json|md|py|rb|rs|go|sh|cc|cs|gz|db|so|in|id|txt|html?|css|ya?ml|toml|lock|git|app|dev)$/i;
const CLOSERS: Record<string, string> = { ')': '(', ']': '[', '}': '{' };

/** The links in a text, with or without a scheme. It takes time in step with the text. */
export function linksIn(text: string): Iterable<string> {
  return MAY_HOLD_LINK.test(text) ? findLinks(text) : NONE;
}

/** With links as a reader's HTML or Markdown viewer will take them: `&#46;` is a dot, and `//` starts a host. */
export function asRendered(text: string): string {
  return text
    .replace(/&#(?:x([\da-f]+)|(\d+));?/gi, (written, hex?: string, decimal?: string) => {
      const code = hex ? Number.parseInt(hex, 16) : Number(decimal);
      return code < 128 ? String.fromCodePoint(code) : written;
    })
    .replace(/(\]\(|(?:src|href)=["']?)\/\//gi, '$1https://');
}

function* findLinks(text: string): Generator<string> {
  for (const [word] of text.matchAll(WORD)) {
    if (!MAY_HOLD_LINK.test(word)) continue;
    for (const part of word.split('](')) {
      const start = Math.min(part.search(SCHEME) >>> 0, startOfBareLink(part));
      if (start < part.length) yield withoutClosing(part.slice(start));
    }
  }
}

function startOfBareLink(word: string): number {
  let start = 0;
  for (const { 0: gap, index } of `${word} `.matchAll(BEFORE_LINK)) {
    const hasPath =
      /^(?::|[/?#])$/.test(gap[0] ?? '') && /^(?::\d+)?[/?#]./.test(word.slice(index, index + 8));
    const isInPath = word[start - 1] === '/' && word[start - 2] !== '/';
    if (!isInPath && isHostName(word.slice(start, index), hasPath)) return start;
    start = index + gap.length;
  }
  return Infinity;
}

/** Mail and chat programs make a link of `a.example/b`, but `index.ts` and `user.name` are none. */
function isHostName(text: string, hasPath: boolean): boolean {
  if (text.includes('@') && !hasPath) return false;
  const labels = text.split(/[.。．]/).filter(Boolean);
  const ending = labels.at(-1) ?? '';
  if (labels.length < 2) return false;
  if (/^\d+$/.test(ending)) return labels.length === 4 && hasPath;
  if (POPULAR_ENDING.test(ending)) return hasPath || labels.length > 2 || !FILE_ENDING.test(ending);
  if (/^www$/i.test(labels[0] ?? '')) return true;
  if (!/^(?:\p{L}{2,24}|xn--.*)$/u.test(ending)) return false;
  return hasPath
    ? labels.length > 2 || !/^(?:js|git)$/i.test(ending)
    : labels.length > 2 && ending.length === 2 && !FILE_ENDING.test(ending);
}

/** Without the punctuation of the sentence around it. A bracket that the text itself opens stays. */
export function withoutClosing(text: string): string {
  let end = text.length;
  for (let left = 8; left > 0 && end > 0; left--, end--) {
    const last = text.charAt(end - 1);
    const opener = CLOSERS[last];
    const kept = text.slice(0, end);
    if (opener ? kept.split(opener).length >= kept.split(last).length : !".,;:!?'*’”»".includes(last)) break;
  }
  return text.slice(0, end);
}

/** The last two labels of a link's host. */
export function siteOf(link: string): string {
  const [host = ''] = link.replace(/^[a-z\d+]+:\/\//i, '').split(/[/?#]/, 1);
  return host
    .slice(host.lastIndexOf('@') + 1)
    .replace(/:\d*$/, '')
    .split('.')
    .filter(Boolean)
    .slice(-2)
    .join('.');
}
