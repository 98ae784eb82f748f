import { type AuditEvent, newId, timeNow } from '#events';
import type { Usage } from '#llm';
import { type OfferDecision, toCents } from '#policy';
import type { Refusal } from '#refusal';
import type { EffectivePolicy } from '../state/gateway-view.ts';
import { elapsedMs, flagIds } from './call-events.ts';
import type { ModelCall } from './model-requests.ts';

/** In cents for a million tokens, which is microcents for one. */
export interface Price {
  input: number;
  output: number;
}

/** How a request to a model ended. */
export interface Ending {
  status: 'ok' | 'tool_error' | 'failed' | 'not_dispatched';
  refusal?: Refusal;
  /** Missing if the provider did no work. */
  usage?: Required<Usage>;
  bytes?: number;
}

/** In microcents. */
export function costOf(price: Price | undefined, { input, output }: Required<Usage>): number {
  return price ? Math.ceil(input * price.input + output * price.output) : 0;
}

export function modelDecisionEvent(
  { caller: { session, evidence }, provider, model }: ModelCall,
  { refusal, verdict, reason, tool, capability, rule, flags }: OfferDecision,
  effectivePolicy: EffectivePolicy | undefined,
  microcents: number,
): AuditEvent {
  return {
    id: newId(),
    time: timeNow(),
    type: refusal ? 'PolicyViolationBlocked' : 'ToolCallAuthorized',
    workspace: session.workspace,
    session_id: session.id,
    sub: session.sub,
    scp: session.context,
    wid: session.wid,
    exec_id: session.id,
    door: evidence.door,
    payload_digest: evidence.payload_digest,
    call_id: newId(),
    provider,
    model,
    tool_name: tool,
    stage: 'inbound',
    verdict,
    code: refusal?.code,
    reason: reason ?? refusal?.reason,
    capability,
    rule_id: rule?.id,
    rule_label: rule?.label,
    flagged_by: flagIds(flags),
    policy_version: effectivePolicy?.policy?.version,
    cost_cents: !refusal && microcents > 0 ? toCents(microcents) : undefined,
  };
}

export function modelOutcomeEvent(
  { workspace, session_id, sub, call_id, door, provider, model }: AuditEvent,
  { status, refusal, usage, bytes }: Ending,
  microcents: number | undefined,
  startedAt: number,
): AuditEvent {
  return {
    id: newId(),
    time: timeNow(),
    type: 'ToolCallCompleted',
    workspace,
    session_id,
    sub,
    call_id,
    door,
    provider,
    model,
    status,
    cost_cents: microcents && toCents(microcents),
    input_tokens: usage?.input,
    output_tokens: usage?.output,
    duration_ms: elapsedMs(startedAt),
    result_bytes: bytes,
    code: refusal?.code,
    reason: refusal?.reason,
  };
}
