export type SqlEffect = 'read' | 'write' | 'destroy';

/** As PostgreSQL reads it: folded to lower case unless it was quoted. */
export interface SqlName {
  readonly schema: string | undefined;
  readonly name: string;
}

export interface SqlReading {
  /** Each kind of statement, at any depth, in lower case: `select`, `delete`, `drop schema`. */
  readonly statements: readonly string[];
  readonly tables: readonly SqlName[];
  /** The functions that it calls, with the operators and types that are not built in, since they run functions too. */
  readonly functions: readonly SqlName[];
  readonly effect: SqlEffect;
  /** Why the text did not parse. `statements` and `effect` then come from each statement's leading keyword. */
  readonly unread?: string;
}

export function stronger(a: SqlEffect, b: SqlEffect): SqlEffect {
  return a === 'destroy' || b === 'read' ? a : b;
}
