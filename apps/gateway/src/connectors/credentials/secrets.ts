import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import type { Template } from '#config';
import type { Json } from '#json';
import { CREDENTIAL_NAME, maskLiterals, SWITCH, WeakSecret } from '#redaction';
import { maskLarge } from './mask-thread.ts';

// Under an ordinary name, a short value, a plain word or a number is a setting and no secret.
const ORDINARY = /^(?:.{0,7}|[a-z]{0,15}|[\d.]{0,15})$/;
const SHORT_OR_WORD = /^(?:.{1,5}|\d{6,8}|[A-Za-z][a-z]{5,14}|[A-Z]{6,15})$/;
const UNPRONOUNCEABLE = /[^aeiouy\d]{6}/i;
// A reply may still quote a value that has been rotated since.
const MAX_RETIRED = 16;

interface Secret {
  value: string;
  /** Set if the value also occurs in ordinary text, and so is masked only where it stands as a credential. */
  weak?: WeakSecret;
}

/** The values of one connector that must not come back out of it. */
export class Secrets {
  private readonly current = new Map<object, { text: string; secrets: Secret[] }>();
  private retired: Secret[] = [];
  private literals: string[] = [];
  private weak: WeakSecret[] = [];

  /** `folder` is where the server's relative paths start. */
  constructor(private readonly folder = '/') {}

  /** Expands the value of the header, variable or option called `name`, and registers what is secret in it. */
  expand(name: string, template: Template): string {
    const { text, values } = template.expand();
    if (this.current.get(template)?.text === text) return text;
    const references = values.filter(
      ({ variable, value }) => !variable || CREDENTIAL_NAME.test(variable) || !ORDINARY.test(value),
    );
    const [pairName, pairValue] = splitPair(text);
    const names = [
      name,
      pairName,
      ...values.map(({ variable }) => variable ?? ''),
      ...queryOf(text).keys(),
    ].filter((each) => CREDENTIAL_NAME.test(each));
    const isPassword = names.some((each) => /pass(?:word|wd)?$/i.test(each));
    const secrets = [
      ...references.flatMap(({ value }) => [value, ...linesOf(value)]),
      ...(CREDENTIAL_NAME.test(name) ? credentialsIn(text) : []),
      ...(CREDENTIAL_NAME.test(pairName) ? credentialsIn(pairValue) : []),
      ...[...queryOf(text)].flatMap(([key, value]) => (CREDENTIAL_NAME.test(key) ? [value] : [])),
    ].filter((value) => (isPassword || !SWITCH.test(value)) && !this.isPath(value));
    this.register(template, text, [...secrets, ...passwordInUrl(text)], names);
    return text;
  }

  /** Registers the secrets in the present `text` of `source`, and retires its earlier ones. `names` label them. */
  register(source: object, text: string, values: string[], names: string[] = []): void {
    const secrets = [...new Set(values)]
      .filter((value) => value !== '')
      .map((value) => ({ value, weak: isWeak(value) ? new WeakSecret(value, names) : undefined }));
    const retiring = [...(this.current.get(source)?.secrets ?? []), ...this.retired];
    this.current.set(source, { text, secrets });
    this.retired = [...new Map(retiring.map((each) => [each.value, each])).values()].slice(0, MAX_RETIRED);
    const all = [...[...this.current.values()].flatMap((each) => each.secrets), ...this.retired];
    this.literals = [...new Set(all.flatMap(({ value, weak }) => (weak ? [] : value)))];
    this.weak = all.flatMap(({ weak }) => weak ?? []);
  }

  mask<T extends Json>(value: T, tag?: string): T {
    return this.literals.length + this.weak.length === 0
      ? value
      : (maskLiterals(value, this.literals, this.weak, tag) as T);
  }

  /** `mask` for a large value, so that other calls go on meanwhile. Rejects if the search fails. */
  async maskLarge(session: string, value: Json, tag?: string): Promise<Json> {
    return this.literals.length + this.weak.length === 0
      ? value
      : maskLarge(session, value, this.literals, this.weak, tag);
  }

  // A password such as `admin` may be the name of a folder by chance.
  private isPath(value: string): boolean {
    return !(isWeak(value) && /^\w+$/.test(value)) && existsSync(resolve(this.folder, value));
  }
}

function isWeak(value: string): boolean {
  return SHORT_OR_WORD.test(value) && !UNPRONOUNCEABLE.test(value);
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

function queryOf(text: string): URLSearchParams {
  return URL.parse(text)?.searchParams ?? new URLSearchParams();
}

function passwordInUrl(text: string): string[] {
  const password = URL.parse(text)?.password ?? '';
  return [password, unescape(password)];
}

// `--api-key=abc`, `TOKEN=abc` or `Authorization: Bearer abc`, as one argument of a command.
function splitPair(text: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^([\w-]+)(?:=|: *)(.+)$/.exec(text) ?? [];
  return [name, value];
}
