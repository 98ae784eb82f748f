import type { AuditEvent } from '#events';
import { isJsonObject, type Json } from '#json';
import { centsSchema, type Verdict } from '#policy';
import { EVALUATE_METHOD } from '#seal';
import type { SentCall } from '../tool-catalog.ts';

export interface Recorded {
  event: AuditEvent;
  /** What the agent sent, if all of it was kept. */
  payload?: Json;
}

/** Each call has exactly one of these. */
export const DECISION_TYPES = ['ToolCallAuthorized', 'PolicyViolationBlocked', 'ApprovalRequested'];

const FIREWALL_CODES = [2100, 2101, 2102];

/** Refused by the context, a halt, the schema, a rate limit or a judge, which no policy changes. */
export function noRuleRefused({ code }: AuditEvent): boolean {
  return code !== undefined && !FIREWALL_CODES.includes(code);
}

/** What the policy said. A call that a person then approved or rejected was still held. */
export function verdictOf({ approval_id, verdict }: AuditEvent): Verdict {
  return approval_id ? 'pending_approval' : (verdict as Verdict);
}

/** Undefined where the payload is missing, or is of no kind that holds a tool's arguments. */
export function sentCallOf({
  event: { door, tool_name: tool = '' },
  payload,
}: Recorded): SentCall | undefined {
  if (!isJsonObject(payload)) return undefined;
  const { method, params } = payload;
  if (door !== 'hook') {
    const args = method === 'tools/call' && isJsonObject(params) ? (params['arguments'] ?? {}) : undefined;
    return isJsonObject(args) ? { tool, args, local: false } : undefined;
  }
  const question = method === EVALUATE_METHOD ? params : payload;
  if (!isJsonObject(question)) return undefined;
  const { args, destination, cost_cents } = question;
  return {
    tool,
    args: isJsonObject(args) ? args : {},
    local: true,
    destination: typeof destination === 'string' ? destination : undefined,
    cost_cents: centsSchema.safeParse(cost_cents).data,
  };
}
