import { z } from 'zod';
import type { AuditEvent } from '#events';

const MAX_KINDS = 1000;

const changeSchema = z.object({
  tool_name: z.string(),
  from: z.string(),
  to: z.string(),
  rule_label: z.string().optional().describe("Of the candidate's rule that decides"),
  count: z.int(),
  example_call_id: z.string(),
});

export const backtestReportSchema = z.object({
  total: z.int(),
  unchanged: z.int(),
  unknown: z.int().describe('Calls whose verdict depends on something that was not kept'),
  changed: z.array(changeSchema).describe(`The commonest first. At most ${MAX_KINDS} kinds are listed`),
});

export type BacktestReport = z.infer<typeof backtestReportSchema>;

/** A streamed backtest says how far it is, and ends with its report. */
export type BacktestLine = { done: number; total: number } | { report: BacktestReport };

/** Counts calls by what became of their verdict, in bounded memory. */
export class ChangeCounter {
  readonly #counts = { total: 0, unchanged: 0, unknown: 0 };
  readonly #changes = new Map<string, z.infer<typeof changeSchema>>();

  count({ tool_name = '', call_id = '' }: AuditEvent, from: string, to?: string, rule_label?: string): void {
    this.#counts.total++;
    if (to === undefined || to === from) {
      this.#counts[to ? 'unchanged' : 'unknown']++;
      return;
    }
    const kind = JSON.stringify([tool_name, from, to, rule_label]);
    const known = this.#changes.get(kind);
    if (known) known.count++;
    else if (this.#changes.size < MAX_KINDS) {
      this.#changes.set(kind, { tool_name, from, to, rule_label, count: 1, example_call_id: call_id });
    }
  }

  report(): BacktestReport {
    return { ...this.#counts, changed: [...this.#changes.values()].sort((a, b) => b.count - a.count) };
  }
}
