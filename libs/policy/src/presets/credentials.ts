import type { Rule } from '../firewall/schema.ts';
import { MASK_RULES } from './masks.ts';
import { onRisks } from './on-risks.ts';

export const CREDENTIAL_RULES: Rule[] = [
  onRisks(
    "credentials: Callward's own files",
    'deny',
    ['touches_gateway'],
    "Callward's config, data folder and hooks are not for agents. Ask your user to make this change.",
  ),
  onRisks(
    'credentials: files',
    'deny',
    ['reads_credentials'],
    'This would print, copy or send a credential file. Let the program that needs it load it, or read a sample such as .env.example.',
  ),
  onRisks(
    'credentials: printed tokens',
    'deny',
    ['prints_secret'],
    'This would print a secret. Pass it straight to the program that needs it.',
  ),
  ...MASK_RULES,
];
