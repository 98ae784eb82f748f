const STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  unavailable: 503,
} as const;

export interface FieldFault {
  path: string;
  message: string;
}

/** Why an operator's request was not carried out. Like a `Refusal`, it is returned rather than thrown. */
export class Problem {
  constructor(
    readonly kind: keyof typeof STATUS,
    readonly detail: string,
    readonly errors: readonly FieldFault[] = [],
  ) {}

  get status(): number {
    return STATUS[this.kind];
  }

  /** From the issues that a schema found. */
  static invalid(issues: readonly Issue[]): Problem {
    const errors = issues.map(({ path = [], message }) => ({ path: pathText(path), message }));
    return new Problem('invalid', 'The request is not valid.', errors);
  }
}

interface Issue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[];
}

function pathText(path: NonNullable<Issue['path']>): string {
  return path
    .map((step) => (typeof step === 'object' ? step.key : step))
    .map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${String(key)}`))
    .join('');
}

/** A request to `sessions`, as the gateway relays it. Neither part has been checked. */
export interface RelayedRequest {
  authorization?: string;
  input: unknown;
}

export type RelayedReply = { value: unknown } | { problem: Pick<Problem, 'kind' | 'detail' | 'errors'> };
