import type { BacktestLine, BacktestReport } from '#authoring';
import { readReply, send } from '#client';
import { loadPolicyConfig } from '#config';
import { stringifyJson } from '#json';
import { Failure, say, UsageError } from '../failure.ts';
import { linesOf } from '../json-lines.ts';
import { askControl, type Control, forTerminal } from '../operator/api.ts';
import { printable } from '../operator/terminal.ts';
import { locateCallward } from '../stack/locate.ts';
import { counted, printJson, progressBar } from './output.ts';

export interface BacktestFlags {
  policy?: string;
  all?: true;
  since?: string;
  limit?: number;
  dataDir?: string;
  json?: true;
}

export async function backtest(file: string, { since, limit, ...flags }: BacktestFlags): Promise<void> {
  const policy = { ...candidateIn(file, flags.policy), workspace: undefined };
  const control = locateCallward(flags.dataDir);
  const policy_id = flags.all ? undefined : await idOfPolicy(control, policy.name);
  if (!flags.all && !policy_id)
    say(`no saved policy is named ${policy.name}, so the calls of every context are replayed`);
  const report = await replay(control, { policy, policy_id, since, limit });
  if (flags.json) printJson(report);
  else for (const line of reportLines(report)) console.log(printable(line));
}

function candidateIn(file: string, wanted: string | undefined) {
  const { policies } = loadPolicyConfig(file);
  const [policy, another] = policies.filter(({ name, is_default }) =>
    wanted === undefined ? is_default || policies.length === 1 : name === wanted,
  );
  if (policy && !another) return policy;
  if (policies.length === 0) throw new UsageError(`${file} holds no policy`);
  throw new UsageError(
    `choose one policy with --policy: ${file} has ${policies.map(({ name }) => name).join(', ')}`,
  );
}

async function idOfPolicy(control: Control, name: string): Promise<number | undefined> {
  for (const query = new URLSearchParams({ limit: '1000' }); ;) {
    type Page = { items: { id: number; name: string }[]; next_cursor: string | null };
    const { items, next_cursor } = await askControl<Page>(control, `/firewall/policies?${query.toString()}`);
    const found = items.find((policy) => policy.name === name);
    if (found || next_cursor === null) return found?.id;
    query.set('cursor', next_cursor);
  }
}

async function replay({ controlUrl, token }: Control, request: object): Promise<BacktestReport> {
  const init = { token, method: 'POST', body: stringifyJson(request) };
  const response = await forTerminal(
    controlUrl,
    send(controlUrl, '/api/workspace/firewall/backtest/stream', init),
  );
  if (!response.ok) await forTerminal(controlUrl, readReply(response));
  const bar = progressBar();
  try {
    for await (const lines of linesOf(response.body ?? [])) {
      for (const line of lines.map((text) => JSON.parse(text) as BacktestLine)) {
        if ('report' in line) return line.report;
        bar.show(line.done, line.total);
      }
    }
  } finally {
    bar.clear();
  }
  throw new Failure("the backtest broke off; Callward's log says why");
}

function reportLines({ total, unchanged, unknown, changed }: BacktestReport): string[] {
  const rows = changed.map(({ count, tool_name, from, to, rule_label, example_call_id }) => {
    const words = [String(count).padStart(8), tool_name, `${from} -> ${to}`, rule_label && `[${rule_label}]`];
    return [...words, `such as ${example_call_id}`].filter(Boolean).join('  ');
  });
  const totals = Object.entries({ changed: total - unchanged - unknown, unchanged, unknown });
  const summary = `${counted(total, 'call')}: ${totals.map(([what, count]) => counted(count, what, what)).join(', ')}`;
  const hint =
    'An unknown verdict depends on what was not kept: arguments (see audit.payloads), addresses or earlier calls.';
  return [...rows, summary, ...(unknown > 0 ? [hint] : [])];
}
