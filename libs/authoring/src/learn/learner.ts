import { z } from 'zod';
import { contextSchema, usesOf } from '#policy';
import { type Recorded, sentCallOf } from '../backtest/recorded-call.ts';
import type { ToolCatalog } from '../tool-catalog.ts';
import { Allowlist, KINDS } from './allowlists.ts';

export const learnedContextSchema = z.object({
  context: contextSchema,
  calls: z.int().describe('How many calls it was learnt from'),
  notes: z.array(z.string()).describe('What could not be learnt'),
});

export type LearnedContext = z.output<typeof learnedContextSchema>;

/** Finds the narrowest context that allows the calls that were let through or held. */
export class Learner {
  readonly #tools = new Map<string, { lists: Allowlist[]; unkept: number }>();
  readonly #counts = { calls: 0, refused: 0, unnameable: 0 };

  constructor(private readonly catalog: ToolCatalog) {}

  take(recorded: Recorded): void {
    const { type, stage, tool_name: tool = '' } = recorded.event;
    // A request to a model is not a tool call.
    if (stage === 'inbound') return;
    const kind =
      type === 'PolicyViolationBlocked' ? 'refused' : /^[^*]+$/.test(tool) ? 'calls' : 'unnameable';
    this.#counts[kind]++;
    if (kind !== 'calls') return;

    const seen = this.#tools.get(tool) ?? { lists: KINDS.map((each) => new Allowlist(each)), unkept: 0 };
    this.#tools.set(tool, seen);
    const sent = sentCallOf(recorded);
    if (!sent) seen.unkept++;
    if (!sent || seen.unkept > 0) return;
    const call = { ...this.catalog.prepare(sent), checkArguments: undefined };
    const uses = usesOf(call);
    for (const list of seen.lists) list.add(call, uses);
  }

  learned(name: string, policy: string | undefined): LearnedContext {
    const tools = [...this.#tools].sort(([a], [b]) => (a < b ? -1 : 1));
    const capabilities = tools.map(([tool_pattern, { lists, unkept }]) =>
      (unkept > 0 ? [] : lists).reduce((capability, { fields }) => ({ ...capability, ...fields }), {
        tool_pattern,
      }),
    );
    const { calls, refused, unnameable } = this.#counts;
    const blind = tools.filter(([, { unkept }]) => unkept > 0).map(([tool]) => tool);
    const notes = [
      blind.length > 0 &&
        `Any path, command and host is allowed for ${blind.join(', ')}: the arguments of their calls were not all kept. Set audit.payloads to keep those of tool calls.`,
      ...tools.flatMap(([tool, { lists, unkept }]) =>
        lists.map(({ note }) => unkept === 0 && note && `${tool}: ${note}.`),
      ),
      refused > 0 && `Calls that were refused are left out: ${refused}.`,
      unnameable > 0 && `Calls of tools that no pattern can name alone are left out: ${unnameable}.`,
    ];
    return {
      context: { name, policy, deny_list: [], capabilities },
      calls,
      notes: notes.flatMap((note) => note || []),
    };
  }
}
