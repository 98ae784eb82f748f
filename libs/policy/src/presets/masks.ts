import type { Rule } from '../firewall/schema.ts';

/** Part of `protect_credentials`. */
export const MASK_RULES: Rule[] = [
  {
    priority: 0,
    label: 'credentials: mask secrets in results',
    stage: 'result',
    verdict: 'sanitize',
    sanitize: { presets: ['secrets'], continue: true },
  },
  {
    priority: 0,
    label: 'credentials: writes a mask',
    verdict: 'deny',
    writes_mask: true,
    hint: 'The call holds a [redacted:…] mask that Callward put in place of a secret. Writing or sending it would destroy the real value. Change only the text around the secret, or ask your user to make this change.',
  },
];
