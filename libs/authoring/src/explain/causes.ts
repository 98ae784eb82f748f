import { type ErrorName, errorNameOf } from '#refusal';

const EXCEPTION = 'If such calls are wanted, add the narrowest exception.';
const CHECK_CONNECTOR = 'See `callward connectors` and the log of the gateway.';

type Cause = [cause: string, advice: string];
type Identity = `${string}SIGNATURE${string}` | `${'TOKEN' | 'SESSION' | 'MALFORMED'}_${string}`;

/** Every code from 2000 up. */
const CAUSES: Partial<Record<ErrorName, Cause>> & Record<Exclude<ErrorName, Identity>, Cause> = {
  POLICY_VIOLATION_TOOL_NOT_ALLOWED: [
    "The tool is outside the session's allowed_tool_patterns.",
    'Open a session whose allowed_tool_patterns include the tool.',
  ],
  POLICY_VIOLATION_TOOL_DENIED: ["The tool is on the context's deny list.", EXCEPTION],
  POLICY_VIOLATION_PATH_NOT_ALLOWED: ['A path constraint of the context failed.', EXCEPTION],
  POLICY_VIOLATION_COMMAND_NOT_ALLOWED: ['A command constraint of the context failed.', EXCEPTION],
  POLICY_VIOLATION_DOMAIN_NOT_ALLOWED: ['A domain constraint of the context failed.', EXCEPTION],
  POLICY_VIOLATION_RATE_LIMIT_EXCEEDED: [
    'A rate limit was reached, or the session had too many refused or held calls.',
    'Wait and call again. For a rate limit, raise rate_limit in the context.',
  ],
  POLICY_VIOLATION_NO_MATCHING_CAPABILITY: ['No capability of the context names the tool.', EXCEPTION],
  FIREWALL_BLOCKED: ['The policy stopped the call.', EXCEPTION],
  APPROVAL_PENDING: [
    'The policy held the call for a person.',
    'Answer it with `callward approvals`, and have the agent send the same call again.',
  ],
  COST_CAP_EXCEEDED: [
    'The call would have taken the session past a cost cap.',
    "Open a new session, or raise the rule's cap_cost_cents.",
  ],
  INPUT_REJECTED: [
    'A judge or a middleware refused the call.',
    "Change the call, or the judges or middleware in the tool's settings.",
  ],
  INVALID_ARGUMENTS: [
    "The arguments do not fit the tool's schema.",
    'Correct the fields that the refusal names. No rule changes this.',
  ],
  HALTED: ["The workspace, or the tool's connector, was halted.", 'End the halt with `callward resume`.'],
  RESULT_WITHHELD: [
    'The tool ran, but its result was denied, was too large, or could not be cleaned.',
    'Ask the tool for less, or change the rule or the max_response_size that withheld it.',
  ],
  TOOL_CHANGED: [
    "The tool's definition has changed, and waits for an admin.",
    'Review and accept the change with `callward connectors`.',
  ],
  UNKNOWN_TOOL: ['No connector has this tool.', 'Compare its name with those in `callward connectors`.'],
  TRANSFORM_FAILED: [
    "The agent's own _transform function failed.",
    'Correct the function, or send the call without it.',
  ],
  SQL_NOT_ALLOWED: ['The SQL constraint of the context failed.', EXCEPTION],
  SIGN_IN_REQUIRED: [
    'The connector needs the person to sign in to it first.',
    'Open the link in the refusal, and have the agent send the call again.',
  ],
  ATTESTATION_WORKLOAD_VERIFICATION_FAILED: [
    'The JWT or the ticket does not prove a workload.',
    'Get a new one, and check that the config trusts its issuer and audience.',
  ],
  ATTESTATION_SCOPE_NOT_FOUND: [
    'The context does not exist, or was not granted to this workload.',
    "Check the context's name, and the contexts that the config or the ticket grants.",
  ],
  ATTESTATION_FAILED: ['The request for a session is not valid.', 'Correct the fields in details.errors.'],
  UNAVAILABLE: [
    'A connector, a judge or NATS could not be reached, or the gateway was overloaded. Nothing ran.',
    `Send the call again. ${CHECK_CONNECTOR}`,
  ],
  UPSTREAM_FAILED: [
    'The connector or the provider failed during the call. The tool may have run.',
    `Check whether it ran before you send it again. ${CHECK_CONNECTOR}`,
  ],
  UPSTREAM_TIMEOUT: [
    'The tool took too long. It may have run.',
    "Check whether it ran before you send it again, or raise the connector's timeout.",
  ],
};

export function causeOf(code: number): { code: number; name?: string; cause?: string; advice?: string } {
  const name = errorNameOf(code);
  const [cause, advice] = (name && CAUSES[name]) ?? [];
  return { code, name, cause, advice };
}
