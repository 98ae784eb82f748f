import { type CompiledContext, type CompiledPolicy, decideResult, dryRun } from '#policy';
import { Refusal } from '#refusal';
import { Rehearsal } from '../rehearsal.ts';
import type { PricedCall, ToolCatalog } from '../tool-catalog.ts';
import { differenceOf, type ActualResult } from './expectation.ts';
import type { LoneCall, TestCall, TestCase } from './schema.ts';

export interface Fixture {
  context: CompiledContext;
  policy: CompiledPolicy | undefined;
  catalog: ToolCatalog;
}

export interface CallResult {
  /** Where the call stands in its case. */
  path: ['calls' | 'chain', number];
  tool: string;
  failure?: string;
}

const HELD = new Refusal('APPROVAL_PENDING', 'held').code;
const CAPPED = new Refusal('COST_CAP_EXCEEDED', 'capped').code;

/** Each of `calls` is the first of a session of its own. The `chain` is one session. */
export function runCase(
  { tool: usual = '', calls = [], chain = [] }: TestCase,
  fixture: Fixture,
): CallResult[] {
  const results = calls.map((test, at): CallResult => {
    const tool = test.tool ?? usual;
    return {
      path: ['calls', at],
      tool,
      failure: differenceOf(test, alone(test, prepare(tool, test, fixture), fixture)),
    };
  });

  const session = new Rehearsal(fixture.context, fixture.policy);
  let time = 0;
  for (const [at, test] of chain.entries()) {
    const tool = test.tool ?? usual;
    let failure: string | undefined;
    for (let round = 1; round <= test.times; round++) {
      time += test.after_seconds * 1000;
      const difference = differenceOf(
        test,
        inSession(session, prepare(tool, test, fixture), time, test.approved),
      );
      failure ??= difference && (test.times > 1 ? `time ${round}: ${difference}` : difference);
    }
    results.push({ path: ['chain', at], tool, failure });
  }
  return results;
}

/** What the test says of the tool stands in for what the config does. */
function prepare(tool: string, test: TestCall, { catalog }: Fixture): PricedCall {
  const priced = catalog.prepare({ ...test, tool });
  const { call } = priced;
  call.skill = test.skill ?? call.skill;
  call.inputSchema = test.input_schema ?? call.inputSchema;
  call.destinationArgs = test.destination_args ?? call.destinationArgs;
  call.destinations = [...(call.destinations ?? []), ...(test.destinations ?? [])];
  call.addresses = test.addresses && new Map(Object.entries(test.addresses));
  return priced;
}

function alone(test: LoneCall, priced: PricedCall, { context, policy }: Fixture): ActualResult {
  const { tool, skill, args } = priced.call;
  if (test.result !== undefined) return decideResult(policy, priced.call, test.result);
  if (!test.stage) return inSession(new Rehearsal(context, policy), priced, 0, false);
  if (!policy) return { verdict: 'allow', flags: [], args };
  return dryRun(policy, { ...test, stage: test.stage, tool_name: tool, skill, args });
}

function inSession(session: Rehearsal, priced: PricedCall, time: number, approved: boolean): ActualResult {
  const rehearsed = session.inUse(priced, time);
  const { decision, capped, matches } = rehearsed;
  const isHeld = decision.verdict === 'pending_approval';
  const runs = isHeld ? approved : decision.verdict !== 'deny';
  if (runs) rehearsed.run();
  return {
    ...decision,
    code: isHeld ? HELD : capped && !runs ? CAPPED : decision.refusal?.code,
    matches: matches
      .map(({ sequence }) => sequence.rule)
      .filter(({ id }) => runs || id === decision.rule?.id),
  };
}
