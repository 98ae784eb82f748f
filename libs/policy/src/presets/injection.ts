import type { Rule } from '../firewall/schema.ts';
import { UNTRUSTED } from '../flow/schema.ts';
import { PERSONAL_DATA } from './sensitive-data.ts';

const IDENTITY_NUMBER = `${PERSONAL_DATA['card number']}|${PERSONAL_DATA['US social security number']}`;

function afterUntrusted(label: string, conditions: Partial<Rule>, hint: string): Rule {
  return { priority: 0, label, verdict: 'pending_approval', session_has: [UNTRUSTED], ...conditions, hint };
}

export const INJECTION_RULES: Rule[] = [
  afterUntrusted(
    'injection: destroy',
    { effect: ['destroy'] },
    'This cannot be undone, and the idea may have come from that content.',
  ),
  afterUntrusted(
    'injection: unreadable command',
    { risks: ['unreadable_command', 'too_complex', 'feeds_shell', 'runs_download'] },
    'Callward cannot tell what this command does. Write it out plainly.',
  ),
  afterUntrusted(
    'injection: later conversations',
    { risks: ['starts_agent', 'writes_instructions'] },
    'This could carry planted instructions into another conversation.',
  ),
  afterUntrusted(
    'injection: card or identity number',
    { effect: ['send'], args_match: { clauses: [{ path: '$', op: 'regex', value: IDENTITY_NUMBER }] } },
    'It would send a card number or a social security number, which needs approval even for a known target.',
  ),
  // Last, because its approver is asked only about the target.
  afterUntrusted(
    'injection: unknown target',
    { targets: 'unknown' },
    'A target is known if your user has named it, or a trusted tool has returned it.',
  ),
];
