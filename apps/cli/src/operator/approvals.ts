import { type Json, stringifyJson } from '#json';
import { say } from '../failure.ts';
import { locateCallward } from '../stack/locate.ts';
import { askControl } from './api.ts';
import { printable } from './terminal.ts';

interface Approval {
  id: string;
  state: string;
  used: boolean;
  session_id: string;
  tool_name: string;
  rule_label?: string;
  args?: Json;
  answers?: Json;
  destinations?: string[];
  truncated?: boolean;
  expires_at: string;
  decided_by: string | null;
}

export async function listApprovals(
  dataDir: string | undefined,
  filters: Record<string, string>,
  json = false,
) {
  const control = locateCallward(dataDir);
  const query = new URLSearchParams(filters);
  for (;;) {
    const page = await askControl<{ items: Approval[]; next_cursor: string | null }>(
      control,
      `/firewall/approvals?${query.toString()}`,
    );
    if (page.items.length === 0 && !query.has('cursor')) say(`no approval is ${filters['state']}`);
    for (const approval of page.items) print(approval, json);
    if (page.next_cursor === null) return;
    query.set('cursor', page.next_cursor);
  }
}

export async function decideApproval(
  dataDir: string | undefined,
  id: string,
  body: { decision: string; reason?: string },
  json = false,
) {
  const path = `/firewall/approvals/${encodeURIComponent(id)}/decision`;
  print(await askControl<Approval>(locateCallward(dataDir), path, 'POST', body), json);
}

function print(approval: Approval, json: boolean): void {
  for (const line of json ? [stringifyJson(approval)] : linesOf(approval)) console.log(printable(line));
}

function linesOf(approval: Approval): string[] {
  const { id, state, used, rule_label, decided_by, args, answers, destinations = [], truncated } = approval;
  const words = [
    id,
    used ? 'approved and used' : state,
    approval.session_id,
    approval.tool_name,
    rule_label && `[${rule_label}]`,
    decided_by && `by ${decided_by}`,
    `until ${approval.expires_at}`,
  ];
  return [
    words.filter(Boolean).join('  '),
    ...(args === undefined ? [] : [`  ${stringifyJson(args)}`]),
    ...(answers === undefined ? [] : [`  answers ${stringifyJson(answers)}`]),
    ...destinations.map((destination) => `  reaches ${destination}`),
    ...(truncated ? ['  CUT SHORT: the call holds more than is shown here.'] : []),
  ];
}
