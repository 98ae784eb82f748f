import type { PolicyInput, Rule } from '../firewall/schema.ts';
import { CREDENTIAL_RULES } from './credentials.ts';
import { DESTRUCTIVE_SHELL_RULES } from './destructive-shell.ts';
import { INJECTION_RULES } from './injection.ts';
import { INTERNAL_NETWORK_RULES } from './internal-networks.ts';
import { IRREVERSIBLE_RULES } from './irreversible.ts';
import { LOCAL_NETWORK_RULES } from './local-network.ts';
import { PERSONAL_DATA_RULES, SECRET_RULES } from './sensitive-data.ts';

export const RULE_PRESETS = [
  {
    name: 'block_destructive_shell',
    description: 'Denies rm -rf, mkfs, dd to a disk, fork bombs and the like, where they would really run',
    rules: DESTRUCTIVE_SHELL_RULES,
  },
  {
    name: 'block_ssrf_egress',
    description: 'Denies cloud metadata, private, loopback and link-local destinations, IPv4 and IPv6',
    rules: INTERNAL_NETWORK_RULES,
  },
  { name: 'block_secrets_in_args', description: 'Flags credentials in arguments', rules: SECRET_RULES },
  {
    name: 'block_pii_in_tool_results',
    description: 'Flags personal data in results',
    rules: PERSONAL_DATA_RULES,
  },
  {
    name: 'protect_credentials',
    description:
      "Denies printing, copying or sending credential files and tokens, and touching Callward's own files. Masks secrets in results",
    rules: CREDENTIAL_RULES,
  },
  {
    name: 'hold_irreversible',
    description: 'Holds deletions and other changes that cannot be undone, and denies writes to a disk',
    rules: IRREVERSIBLE_RULES,
  },
  {
    name: 'guard_local_network',
    description: "Denies cloud metadata and Callward's own ports, and holds a fetch from a private network",
    rules: LOCAL_NETWORK_RULES,
  },
  {
    name: 'contain_injection',
    description:
      'Once a conversation has read untrusted content, holds what it sends to an unknown target, and what it destroys',
    rules: INJECTION_RULES,
  },
] as const;

export type RulePreset = (typeof RULE_PRESETS)[number];

export const AUTONOMY_LEVELS = {
  tight: { default_verdict: 'deny', shadow_mode: false },
  balanced: { default_verdict: 'audit', shadow_mode: false },
  permissive: { default_verdict: 'audit', shadow_mode: true },
} satisfies Record<string, Partial<PolicyInput>>;

/** They refuse ordinary work too, such as `rm -rf dist` or a request to localhost. */
const ONLY_TIGHT = new Set(['block_destructive_shell', 'block_ssrf_egress']);
const BALANCED = RULE_PRESETS.filter(({ name }) => !ONLY_TIGHT.has(name));

export const AUTONOMY_PRESETS = { tight: RULE_PRESETS, balanced: BALANCED, permissive: BALANCED };

// Leaves room for exceptions between a preset and the policy's own rules.
const GAP = 10;

/**
 * The rules to add to `own`, with a priority ahead of all of them and of the default, 0. A rule whose label is
 * already there is left out, so a second copy neither doubles a rule nor overrides an edited one. Holds come last,
 * so that one preset's hold does not hide another's deny.
 */
export function presetRulesFor(own: readonly Rule[], presets: readonly RulePreset[]): Rule[] {
  const labels = new Set(own.map(({ label }) => label));
  const priority = own.reduce((first, rule) => Math.min(first, rule.priority), 0) - GAP;
  return presets
    .flatMap(({ rules }) => rules.filter(({ label }) => !labels.has(label)))
    .map((rule) => ({ ...rule, priority }))
    .sort((a, b) => Number(a.verdict === 'pending_approval') - Number(b.verdict === 'pending_approval'));
}
