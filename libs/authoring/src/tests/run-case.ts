import { isJsonObject, type Json } from '#json';
import {
  afterLearning,
  type Call,
  type ConversationState,
  type Decision,
  decideResult,
  dryRun,
  evaluate,
  flowStateOf,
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
import { learnFrom } from '#results';
import type { ToolCatalog } from '../tool-catalog.ts';
import { type ActualResult, differenceOf } from './expectation.ts';
import type { LoneCall, TestCall, TestCase } from './schema.ts';

export interface CallResult {
  /** Where the call stands in its case. */
  path: ['calls' | 'chain', number];
  tool: string;
  failure?: string;
}

/** What becomes of a call in a chain. */
interface Outcome {
  approved?: boolean;
  remember?: boolean;
  result?: Json;
}

const HELD = new Refusal('APPROVAL_PENDING', 'held').code;

/** Each of `calls` is the first of a session of its own. The `chain` is one session. */
export function runCase(
  { tool: usual = '', calls = [], chain = [], task, session_has }: TestCase,
  rules: Rules,
  catalog: ToolCatalog,
): CallResult[] {
  const start = { ...NEW_CONVERSATION, flow: flowStateOf({ task, session_has }) };
  const results = calls.map((test, at): CallResult => {
    const tool = test.tool ?? usual;
    const actual = runAlone(test, prepare(tool, test, catalog), rules, start);
    return { path: ['calls', at], tool, failure: differenceOf(test, actual) };
  });

  const send = openSession(rules, start);
  let time = 0;
  for (const [at, test] of chain.entries()) {
    const tool = test.tool ?? usual;
    let failure: string | undefined;
    for (let round = 1; round <= test.times; round++) {
      time += test.after_seconds * 1000;
      const difference = differenceOf(test, send(prepare(tool, test, catalog), time, test));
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

function runAlone(
  { result, stage, spend_cents }: LoneCall,
  call: Call,
  rules: Rules,
  start: ConversationState,
): ActualResult {
  if (result !== undefined) return decideResult(rules.policy, call, result);
  if (!stage) return openSession(rules, start)(call, 0);
  // `spend_cents` includes this call's price.
  if (spend_cents !== undefined) call.microcents = toMicrocents(spend_cents);
  return withCode(dryRun(rules, stage, call, start));
}

/** Keeps in memory what the gateway and the sequence matcher keep in NATS. */
function openSession(rules: Rules, start: ConversationState) {
  const sequences = rules.policy?.sequences ?? [];
  const watched = sequences.filter(({ inline }) => !inline);
  let state = start;
  let progress: Progress = {};
  return (call: Call, time: number, { approved, remember, result }: Outcome = {}): ActualResult => {
    const evaluation = evaluate(rules, call, state, time);
    const { decision, completion } = evaluation;
    const matched = [completion?.sequence];
    const { effect } = VERDICTS[decision.verdict];
    if (effect === 'run' || (effect === 'hold' && approved)) {
      state = stateAfter(state, evaluation);
      const { flow } = decision;
      if (flow && state.flow) {
        const learned = learnFrom(flow, { result: asMcpResult(result) }, call.trustedFields);
        if (remember)
          learned.targets.push(...(flow.cause?.unknown.flatMap(({ digest }) => digest ?? []) ?? []));
        state = { ...state, flow: afterLearning(state.flow, learned) };
      }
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

/** A test may give just the tool's data. */
function asMcpResult(result: Json = null): Json {
  return isJsonObject(result) && Array.isArray(result['content']) ? result : { structuredContent: result };
}

function withCode(decision: Decision): ActualResult {
  return { ...decision, code: VERDICTS[decision.verdict].effect === 'hold' ? HELD : decision.refusal?.code };
}
