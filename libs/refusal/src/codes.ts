const TABLE = {
  MALFORMED_ENVELOPE: [1000, 400],
  INVALID_SIGNATURE: [1001, 401],
  SIGNATURE_VERIFICATION_FAILED: [1002, 401],
  TOKEN_EXPIRED: [1003, 401],
  TOKEN_VERIFICATION_FAILED: [1004, 401],
  SESSION_NOT_FOUND: [1005, 401],
  SESSION_INACTIVE: [1006, 401],
  POLICY_VIOLATION_TOOL_NOT_ALLOWED: [2000, 403],
  POLICY_VIOLATION_TOOL_DENIED: [2001, 403],
  POLICY_VIOLATION_PATH_NOT_ALLOWED: [2002, 403],
  POLICY_VIOLATION_COMMAND_NOT_ALLOWED: [2003, 403],
  POLICY_VIOLATION_DOMAIN_NOT_ALLOWED: [2004, 403],
  POLICY_VIOLATION_RATE_LIMIT_EXCEEDED: [2005, 429],
  POLICY_VIOLATION_NO_MATCHING_CAPABILITY: [2006, 403],
  FIREWALL_BLOCKED: [2100, 403],
  APPROVAL_PENDING: [2101, 403],
  COST_CAP_EXCEEDED: [2102, 403],
  INPUT_REJECTED: [2103, 403],
  INVALID_ARGUMENTS: [2104, 400],
  HALTED: [2105, 403],
  RESULT_WITHHELD: [2106, 403],
  TOOL_CHANGED: [2107, 403],
  UNKNOWN_TOOL: [2108, 404],
  TRANSFORM_FAILED: [2109, 400],
  SQL_NOT_ALLOWED: [2110, 403],
  SIGN_IN_REQUIRED: [2111, 403],
  ATTESTATION_WORKLOAD_VERIFICATION_FAILED: [3000, 401],
  ATTESTATION_SCOPE_NOT_FOUND: [3001, 401],
  ATTESTATION_FAILED: [3002, 401],
  UNAVAILABLE: [5000, 503],
  UPSTREAM_FAILED: [5001, 502],
  UPSTREAM_TIMEOUT: [5002, 504],
} as const;

export type ErrorName = keyof typeof TABLE;

/** Why a call did not go through. It is a value that is returned, never thrown. */
export class Refusal {
  readonly code: number;
  readonly httpStatus: number;

  /**
   * `message` tells the agent what to do differently, and quotes no secret or rule body. `reason` goes into the
   * event, and must quote no argument either.
   */
  constructor(
    readonly name: ErrorName,
    readonly message: string,
    readonly details: Readonly<Record<string, unknown>> = {},
    readonly reason = message,
  ) {
    [this.code, this.httpStatus] = TABLE[name];
  }
}

/** The codes with which a rule of a policy refuses. */
export const RULE_CODES: ReadonlySet<number> = new Set([2100, 2101, 2102, 2106]);

const NAMES = Object.keys(TABLE) as ErrorName[];

export function errorNameOf(code: number): ErrorName | undefined {
  return NAMES.find((name) => TABLE[name][0] === code);
}

/** The code of a pasted refusal, by its name or else by its number. */
export function codeIn(text: string): number | undefined {
  const words = new Set(text.split(/\W+/));
  const name =
    NAMES.find((each) => words.has(each)) ?? NAMES.find((each) => words.has(String(TABLE[each][0])));
  return name && TABLE[name][0];
}

const CONSTRAINTS: Record<number, string[]> = {
  2002: ['path_allowlist', 'path_denylist'],
  2003: ['command_allowlist', 'subcommand_allowlist'],
  2004: ['domain_allowlist'],
  2110: ['sql'],
};

/** The keys of a capability that refuse with this code. */
export function constraintOf(code: number): string[] | undefined {
  return CONSTRAINTS[code];
}
