import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import type { Template } from '#config';
import type { Json } from '#json';
import { maskLiterals } from '#redaction';

const CREDENTIAL_NAME =
  /secret|passw|(?:auth|authorization|token|pass|pwd|key|credentials?|cookie|pat|sig|signature|dsn)[-_]?\d*$/i;
const MIN_LENGTH = 6;
// A short value, a plain word or a number under an ordinary name: masking it would corrupt ordinary results.
const ORDINARY = /^(?:.{0,7}|[a-z]{0,15}|[\d.]{0,15})$/;
// A reply may still quote a value that has been rotated since.
const MAX_RETIRED = 16;

/** The values of one connector that must not come back out of it. */
export class Secrets {
  private readonly current = new Map<object, { text: string; secrets: string[] }>();
  private retired: string[] = [];
  private literals: string[] = [];

  /** `folder` is where the server's relative paths start. */
  constructor(private readonly folder = '/') {}

  /** Expands the value of the header, variable or option called `name`, and notes what is secret in it. */
  expand(name: string, template: Template): string {
    const { text, values } = template.expand();
    if (this.current.get(template)?.text === text) return text;
    const references = values.filter(
      ({ variable, value }) => !variable || CREDENTIAL_NAME.test(variable) || !ORDINARY.test(value),
    );
    const secrets = [
      ...references.flatMap(({ value }) => [value, ...linesOf(value)]),
      ...(CREDENTIAL_NAME.test(name) ? credentialsIn(text) : []),
      ...credentialsInUrl(text),
      ...credentialsInPair(text),
    ].filter((value) => value.length >= MIN_LENGTH && !this.isPath(value));
    this.note(template, text, secrets);
    return text;
  }

  /** Notes the secrets in the present `text` of some `source`, and retires those that it had before. */
  note(source: object, text: string, secrets: string[]): void {
    const previous = this.current.get(source);
    this.current.set(source, { text, secrets });
    this.retired = [...new Set([...(previous?.secrets ?? []), ...this.retired])].slice(0, MAX_RETIRED);
    const inUse = [...this.current.values()].flatMap((each) => each.secrets);
    this.literals = [...new Set([...inUse, ...this.retired])];
  }

  mask<T extends Json>(value: T): T {
    return this.literals.length === 0 ? value : (maskLiterals(value, this.literals) as T);
  }

  private isPath(value: string): boolean {
    return existsSync(resolve(this.folder, value));
  }
}

// A log is masked a line at a time, so the lines of a key file count by themselves.
function linesOf(value: string): string[] {
  return value.split(/\r?\n/).filter((line) => line.length >= 32);
}

function credentialsIn(text: string): string[] {
  const [, scheme, token] = /^(bearer|basic|token|bot|api-?key) +(\S+)$/i.exec(text) ?? [];
  if (!token) return [text];
  if (scheme?.toLowerCase() !== 'basic') return [token];
  const pair = Buffer.from(token, 'base64').toString();
  return [token, pair.slice(pair.indexOf(':') + 1)];
}

function credentialsInUrl(text: string): string[] {
  const url = URL.parse(text);
  if (!url) return [];
  const inQuery = [...url.searchParams]
    .filter(([key]) => CREDENTIAL_NAME.test(key))
    .map(([, value]) => value);
  return [url.password, unescape(url.password), ...inQuery];
}

// `--api-key=abc`, `TOKEN=abc` or `Authorization: Bearer abc`, as one argument of a command.
function credentialsInPair(text: string): string[] {
  const [, name = '', value = ''] = /^([\w-]+)(?:=|: *)(.+)$/.exec(text) ?? [];
  return CREDENTIAL_NAME.test(name) ? credentialsIn(value) : [];
}
