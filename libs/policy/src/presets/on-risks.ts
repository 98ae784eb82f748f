import type { Risk } from '../action/risks.ts';
import type { Rule } from '../firewall/schema.ts';

export function onRisks(label: string, verdict: Rule['verdict'], risks: Risk[], hint: string): Rule {
  return { priority: 0, label, verdict, risks, hint };
}
