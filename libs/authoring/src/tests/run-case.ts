import {
  type Call,
  type Decision,
  decideResult,
  dryRun,
  evaluate,
  NEW_CONVERSATION,
  type Progress,
  type Rules,
  stateAfter,
  stepSequences,
  toMicrocents,
  traitsOf,
  VERDICTS,
} from '#policy';
import { Refusal } from '#refusal';
import type { ToolCatalog } from '../tool-catalog.ts';
import { type ActualResult, differenceOf } from './expectation.ts';
import type { LoneCall, TestCall, TestCase } from './schema.ts';

export interface CallResult {
  /** Where the call stands in its case. */
  path: ['calls' | 'chain', number];
  tool: string;
  failure?: string;
}

const HELD = new Refusal('APPROVAL_PENDING', 'held').code;

/** Each of `calls` is the first of a session of its own. The `chain` is one session. */
export function runCase(
  { tool: usual = '', calls = [], chain = [] }: TestCase,
  rules: Rules,
  catalog: ToolCatalog,
): CallResult[] {
  const results = calls.map((test, at): CallResult => {
    const tool = test.tool ?? usual;
    const actual = runAlone(test, prepare(tool, test, catalog), rules);
    return { path: ['calls', at], tool, failure: differenceOf(test, actual) };
  });

  const send = openSession(rules);
  let time = 0;
  for (const [at, test] of chain.entries()) {
    const tool = test.tool ?? usual;
    let failure: string | undefined;
    for (let round = 1; round <= test.times; round++) {
      time += test.after_seconds * 1000;
      const difference = differenceOf(test, send(prepare(tool, test, catalog), time, test.approved));
      failure ??= difference && (test.times > 1 ? `time ${round}: ${difference}` : difference);
    }
    results.push({ path: ['chain', at], tool, failure });
  }
  return results;
}

/** What the test says about the tool replaces what the config says. */
function prepare(tool: string, test: TestCall, catalog: ToolCatalog): Call {
  const call = catalog.prepare({ ...test, tool });
  call.inputSchema = test.input_schema ?? call.inputSchema;
  call.destinationArgs = test.destination_args ?? call.destinationArgs;
  call.destinations = [...(call.destinations ?? []), ...(test.destinations ?? [])];
  call.addresses = test.addresses && new Map(Object.entries(test.addresses));
  return call;
}

function runAlone({ result, stage, spend_cents }: LoneCall, call: Call, rules: Rules): ActualResult {
  if (result !== undefined) return decideResult(rules.policy, call, result);
  if (!stage) return openSession(rules)(call, 0, false);
  // `spend_cents` includes this call's price.
  if (spend_cents !== undefined) call.microcents = toMicrocents(spend_cents);
  return withCode(dryRun(rules, stage, call));
}

/** Keeps in memory what the gateway and the sequence matcher keep in NATS. */
function openSession(rules: Rules) {
  const sequences = rules.policy?.sequences ?? [];
  const watched = sequences.filter(({ inline }) => !inline);
  let state = NEW_CONVERSATION;
  let progress: Progress = {};
  return (call: Call, time: number, approved: boolean): ActualResult => {
    const evaluation = evaluate(rules, call, state, time);
    const { decision, completion } = evaluation;
    const matched = [completion?.sequence];
    const { effect } = VERDICTS[decision.verdict];
    if (effect === 'run' || (effect === 'hold' && approved)) {
      state = stateAfter(state, evaluation);
      const stepped = stepSequences(watched, progress, {
        ...traitsOf(call, decision.hasDestination),
        id: '',
        time,
      });
      progress = stepped.progress;
      matched.push(...stepped.matches.map(({ sequence }) => sequence));
    }
    const matches = sequences.filter((sequence) => matched.includes(sequence)).map(({ rule }) => rule);
    return { ...withCode(decision), matches };
  };
}

function withCode(decision: Decision): ActualResult {
  return { ...decision, code: VERDICTS[decision.verdict].effect === 'hold' ? HELD : decision.refusal?.code };
}
