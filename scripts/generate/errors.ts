import { type ErrorName, Refusal } from '#refusal';
import { code, table } from './markdown.ts';

const WHEN: Record<ErrorName, string> = {
  MALFORMED_ENVELOPE:
    'it is not a SEAL envelope around one request, or is nested too deeply; 413 if it is too large',
  INVALID_SIGNATURE: 'the signature is not 64 bytes of base64',
  SIGNATURE_VERIFICATION_FAILED: "the session's key did not sign this message",
  TOKEN_EXPIRED: '`details.reason` is `token_expired`, `stale_timestamp` or `replayed`',
  TOKEN_VERIFICATION_FAILED:
    "the token is not ours or a trusted issuer's, is not for this session, or grants no context",
  SESSION_NOT_FOUND: 'the session is unknown or deleted',
  SESSION_INACTIVE: 'the session has expired, or is [halted](../console.md#the-kill-switch)',
  POLICY_VIOLATION_TOOL_NOT_ALLOWED: "the tool is outside the session's `allowed_tool_patterns`",
  POLICY_VIOLATION_TOOL_DENIED: "the tool is on the context's deny list",
  POLICY_VIOLATION_PATH_NOT_ALLOWED: 'a path constraint failed',
  POLICY_VIOLATION_COMMAND_NOT_ALLOWED: 'a command constraint failed',
  POLICY_VIOLATION_DOMAIN_NOT_ALLOWED: 'a domain constraint failed',
  POLICY_VIOLATION_RATE_LIMIT_EXCEEDED:
    'a [rate limit](../limits.md) is reached, or the session has too many refused calls or pending approvals; see `Retry-After`',
  POLICY_VIOLATION_NO_MATCHING_CAPABILITY: 'no capability names the tool, or the context is gone',
  FIREWALL_BLOCKED: 'a rule or the default verdict denies, or a person rejected the call',
  APPROVAL_PENDING:
    'the call is [held for a person](../limits.md#approvals); `details` has `approval_id` and `expires_at`',
  COST_CAP_EXCEEDED: 'the call would take the session past a [cost cap](../limits.md#cost-caps)',
  INPUT_REJECTED: 'a [judge or middleware](../layers.md) refused',
  INVALID_ARGUMENTS: "the arguments do not fit the tool's schema; `details.errors` names each field",
  HALTED: "the workspace, or the tool's connector, is [halted](../console.md#the-kill-switch)",
  RESULT_WITHHELD:
    'the tool ran, but its result is too large, is denied, or could not be [cleaned](../layers.md#presenting-results)',
  TOOL_CHANGED:
    "the tool's definition has changed, and waits for an admin to [accept it](../connectors.md#tool-pinning-and-connector-health)",
  UNKNOWN_TOOL: 'the rules would allow the tool, but no connector has it',
  TRANSFORM_FAILED: "the agent's [sandboxed function](../layers.md#the-sandbox) failed",
  SQL_NOT_ALLOWED: 'a [SQL constraint](../contexts.md#sql) failed',
  SIGN_IN_REQUIRED:
    'the connector [acts as a person](../people.md#upstream-credentials), who has not signed in to it',
  ATTESTATION_WORKLOAD_VERIFICATION_FAILED:
    'the JWT or ticket does not [prove a workload](../sessions.md#attestation)',
  ATTESTATION_SCOPE_NOT_FOUND: 'the context does not exist, or was not granted to this workload',
  ATTESTATION_FAILED: 'the request is not valid; `details.errors` names each field',
  UNAVAILABLE:
    'NATS, a judge or the connector cannot be reached, or the gateway [sheds load](../operations.md#load-shedding). Nothing ran: sign the call again and retry',
  UPSTREAM_FAILED: 'the connector failed during the call. The tool may have run',
  UPSTREAM_TIMEOUT: 'the tool took too long. It may have run',
};

export function errorReference(): string {
  const rows = Object.entries(WHEN)
    .map(([name, when]) => new Refusal(name as ErrorName, when))
    .sort((a, b) => a.code - b.code)
    .map((each) => [String(each.code), code(each.name), String(each.httpStatus), each.message]);
  return table(['Code', 'Name', 'HTTP', 'When'], rows);
}
