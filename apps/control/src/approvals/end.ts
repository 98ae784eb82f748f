import { ApprovalRow, type Change } from '#store';

/** Ends a pending approval, whose row is locked. Each approval gets one `ApprovalDecided`. */
export async function endApproval(
  change: Change,
  row: ApprovalRow,
  state: 'approved' | 'rejected' | 'expired',
  actor?: string,
  reason?: string,
): Promise<ApprovalRow> {
  const {
    id,
    workspace,
    session_id,
    request: { sub, context, tool_name, rule_id, rule_label },
  } = row;
  const ending = {
    state,
    decided_by: actor ?? null,
    decided_at: actor ? new Date() : null,
    reason: reason ?? null,
    delivered: false,
  };
  await change.tx.update(ApprovalRow, id, ending);
  change.emit({
    type: 'ApprovalDecided',
    workspace,
    session_id,
    sub,
    scp: context,
    tool_name,
    rule_id,
    rule_label,
    approval_id: id,
    verdict: state,
    actor,
    reason,
  });
  return { ...row, ...ending };
}
