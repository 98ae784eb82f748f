import { detectorsOf, type Preset } from '#redaction';
import type { Rule } from '../firewall/schema.ts';

const raw = String.raw;

// A clause is a pattern alone. Where a sanitizer goes on to check its match, the pattern here is narrower instead.

const patternOf = (preset: Preset) => detectorsOf([preset])[0]?.pattern ?? '';

const SECRETS = {
  'AWS access key': raw`\b${patternOf('aws_access_key')}\b`,
  'AWS secret key': raw`(?i:secret[ _-]?(?:access[ _-]?)?key)\W{1,8}[A-Za-z0-9/+]{40}`,
  'OpenAI key': raw`\b${patternOf('openai_key')}`,
  'Anthropic key': raw`\b${patternOf('anthropic_key')}`,
  'GitHub token': patternOf('github_token'),
  'Slack token': patternOf('slack_token'),
  JWT: patternOf('jwt'),
  'bearer token': raw`(?i)\bbearer[ \t]+[\w.~+/-]{20}|authorization\W{1,8}bearer[ \t]+[\w.~+/-]{8}`,
  'private key': raw`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)*[\w+/:, -]{16}`,
};

const alone = (pattern: string) => raw`(?:^|[^\w.-]|\D\.)(?:${pattern})(?:$|[^\w-])`;

export const PERSONAL_DATA = {
  'email address': raw`[\pL\d_%+-]@(?:[\pL][\pL\d-]*|\d[\pL\d-]{2,})(?:\.[\pL\d-]+)*\.\pL{2,}(?:$|[^\pL\d:.-]|[:.](?:$|\s|"))`,
  'US social security number': alone(raw`(?:00[1-9]|0[1-9]\d|[1-8]\d\d)-\d\d-\d{4}`),
  'card number': alone(
    raw`(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6011|65\d\d)(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5}`,
  ),
  IBAN: alone(raw`[A-Z]{2}\d\d ?(?:[A-Z]{4}|\d{4})(?: ?\d{4}){2}(?: ?[A-Z\d]{1,4}){0,5}`),
};

function flagEach(patterns: Record<string, string>, kind: string, stage: Rule['stage']): Rule[] {
  return Object.entries(patterns).map(([name, value]) => ({
    priority: 0,
    label: `${kind}: ${name}`,
    stage,
    verdict: 'flag',
    args_match: { clauses: [{ path: '$', op: 'regex', value }] },
  }));
}

export const SECRET_RULES = flagEach(SECRETS, 'secret in arguments', '');
export const PERSONAL_DATA_RULES = flagEach(PERSONAL_DATA, 'personal data in result', 'result');
