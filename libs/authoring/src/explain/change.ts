import type { SecurityContext, StoredPolicy } from '#policy';

export interface RuleSet {
  context: SecurityContext;
  policy?: StoredPolicy;
}

/** One edit of a context or a policy. */
export interface Change {
  of: 'context' | 'policy';
  after: RuleSet;
  summary: string;
  /** What to write. */
  written: unknown;
}
