import { type AuditEvent, newId, timeNow } from '#events';
import { isJsonObject } from '#json';
import type { Decision } from '#policy';
import { Refusal } from '#seal';
import type { Ruling } from './judgement.ts';
import type { Presented } from './present.ts';
import type { ToolCall } from './tool-call.ts';

// These two are made for every call, so each is one literal: spreading objects costs several times as much.

export function decisionEvent({ caller, tool }: ToolCall, ruling: Ruling): AuditEvent {
  const { refusal, decision } = ruling;
  const { session, evidence } = caller;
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
    jti: evidence.jti,
    signature: evidence.signature,
    timestamp: evidence.timestamp,
    payload_digest: evidence.payload_digest,
    call_id: newId(),
    tool_name: tool,
    skill: ruling.skill,
    stage: decision?.stage,
    verdict: refusal ? 'deny' : decision?.verdict,
    code: refusal?.code,
    reason: decision?.reason ?? refusal?.message,
    capability: decision?.capability,
    rule_id: decision?.rule?.id,
    rule_label: decision?.rule?.label,
    flagged_by: flagIds(decision?.flags),
    policy_version: ruling.rulebook?.policy?.version,
  };
}

/** `dispatch` is missing if the call never left. */
export function outcomeEvent(
  { workspace, session_id, sub, call_id, door, tool_name }: AuditEvent,
  { answer, judged }: Presented,
  dispatch?: { startedAt: number; bytes?: number },
): AuditEvent {
  const refusal = answer instanceof Refusal ? answer : undefined;
  const ruled = judged?.rule && judged;
  return {
    id: newId(),
    time: timeNow(),
    type: 'ToolCallCompleted',
    workspace,
    session_id,
    sub,
    call_id,
    door,
    tool_name,
    status: dispatch ? statusOf(answer) : 'not_dispatched',
    duration_ms: dispatch && Math.round((performance.now() - dispatch.startedAt) * 100) / 100,
    result_bytes: dispatch?.bytes,
    stage: ruled && 'result',
    verdict: ruled?.verdict,
    code: refusal?.code,
    reason: ruled?.reason ?? refusal?.message,
    rule_id: judged?.rule?.id,
    rule_label: judged?.rule?.label,
    flagged_by: flagIds(judged?.flags),
  };
}

function statusOf(answer: Presented['answer']): AuditEvent['status'] {
  if (answer instanceof Refusal) {
    if (answer.name === 'UNAVAILABLE' || answer.name === 'TOOL_CHANGED') return 'not_dispatched';
    return answer.name === 'RESULT_WITHHELD' ? 'withheld' : 'failed';
  }
  return 'error' in answer || (isJsonObject(answer.result) && answer.result['isError']) ? 'tool_error' : 'ok';
}

function flagIds(flags: Decision['flags'] | undefined): number[] | undefined {
  return flags?.length ? flags.slice(0, 100).map(({ id }) => id) : undefined;
}
