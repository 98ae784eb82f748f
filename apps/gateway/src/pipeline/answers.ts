import { isJsonObject, type JsonObject } from '#json';
import { type Call, type Decision, type StepsMet } from '#policy';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import type { Round } from '../connectors/index.ts';
import type { HostResolver } from '#runtime/dns';
import type { Permit, Authorization } from './permit.ts';
import { covers } from './covers.ts';
import { decideExtraInputAnySize } from './large-calls.ts';
import { unpackState } from './round-state.ts';

const ACTIONS: unknown[] = ['accept', 'decline', 'cancel'];
const SAMPLING_AND_ROOTS_KEYS = ['role', 'content', 'model', 'stopReason', 'roots'];
const UNREADABLE = new Refusal(
  'INVALID_ARGUMENTS',
  'An answer needs an "action" of accept, decline or cancel.',
);
export const NEEDS_MORE = new Refusal(
  'FIREWALL_BLOCKED',
  'This answer falls under a rule that the call did not. Send it as an argument of a new call.',
);

export interface AnswerChecks {
  resolver: HostResolver;
  /** Counts the inline sequence steps that an answer meets and its call did not, as by adding a URL. */
  countSteps: (steps: StepsMet) => Promise<Refusal | undefined>;
}

const countedByCall = new WeakMap<Call, StepsMet | undefined>();
const answeredByCall = new WeakMap<Call, JsonObject>();
const lastCheckOfCall = new WeakMap<Call, Promise<unknown>>();

/** The form fields that the tool has been sent so far. A rule may need fields from several forms to match. */
export function answeredSoFar({ evaluated }: Permit): JsonObject {
  return answeredByCall.get(evaluated) ?? {};
}

/**
 * A client's answer to a server's question is input to the tool, so it is checked as further arguments of the same
 * call: the fields of a form, or else a sampling result or roots. Returns the answer to send, cleaned.
 */
export function checkAnswer(
  permit: Permit,
  answer: JsonObject,
  checks: AnswerChecks,
): Promise<JsonObject | Refusal> {
  // One at a time, so that each is checked together with those before it.
  const earlier = lastCheckOfCall.get(permit.evaluated) ?? Promise.resolve();
  const checked = earlier.then(() => checkNextAnswer(permit, answer, checks)).catch(notChecked);
  lastCheckOfCall.set(permit.evaluated, checked);
  return checked;
}

function notChecked(err: unknown): Refusal {
  log.error({ err }, 'could not check an answer');
  return new Refusal('UNAVAILABLE', 'The gateway failed to check this answer, and did not send it.');
}

async function checkNextAnswer(
  permit: Permit,
  answer: JsonObject,
  checks: AnswerChecks,
): Promise<JsonObject | Refusal> {
  const { action, content } = answer;
  if (action !== undefined && !ACTIONS.includes(action)) return UNREADABLE;
  // A server may read `content` as a form even when there is no `action`.
  const form = isJsonObject(content) ? await checkFields(permit, content, checks, true) : undefined;
  if (form instanceof Refusal) return form;
  if (action !== undefined) return form ? { action, content: form } : { action };
  const known = Object.entries(answer).filter(([key]) => SAMPLING_AND_ROOTS_KEYS.includes(key));
  const fields = { ...Object.fromEntries(known), ...(form && { content: form }) };
  return checkFields(permit, fields, checks, false);
}

/** The same for the answers that a call brings with it, from the round before. */
export async function checkAnswers(
  permit: Permit,
  { answers, state }: Round,
  resolver: HostResolver,
): Promise<Authorization> {
  answeredByCall.set(permit.evaluated, unpackState(state).answered);
  if (!answers) return permit;
  // They are counted with the call's other claims.
  const checks = { resolver, countSteps: () => Promise.resolve(undefined) };
  const cleaned: [string, JsonObject][] = [];
  for (const [key, answer] of Object.entries(answers)) {
    const checked = isJsonObject(answer) ? await checkAnswer(permit, answer, checks) : UNREADABLE;
    if (checked instanceof Refusal)
      return { refusal: checked, skill: permit.skill, effectivePolicy: permit.effectivePolicy };
    cleaned.push([key, checked]);
  }
  return {
    ...permit,
    answers: Object.fromEntries(cleaned),
    answerSteps: countedByCall.get(permit.evaluated),
  };
}

async function checkFields(
  permit: Permit,
  fields: JsonObject,
  checks: AnswerChecks,
  isForm: boolean,
): Promise<JsonObject | Refusal> {
  const { effectivePolicy, evaluated } = permit;
  const decideWith = (call: Call) =>
    decideExtraInputAnySize(permit.sessionId, effectivePolicy, call, fields, answeredSoFar(permit));
  let checked = await decideWith(evaluated);
  const names = checked instanceof Refusal ? [] : checked.decisions.flatMap(({ unresolved }) => unresolved);
  if (names.length > 0) {
    const resolved = await checks.resolver.resolve([...new Set(names)]);
    checked = await decideWith({
      ...evaluated,
      addresses: new Map([...(evaluated.addresses ?? []), ...resolved]),
    });
  }
  if (checked instanceof Refusal) return checked;
  if (!checked.decisions.every((again) => staysWithin(permit, { ...again, inlineSteps: undefined })))
    return NEEDS_MORE;
  const counted = countedByCall.get(evaluated);
  const steps = furtherSteps(
    checked.decisions.map(({ inlineSteps }) => inlineSteps),
    [permit.decision.inlineSteps, counted],
  );
  if (steps) {
    const refusal = await checks.countSteps(steps);
    if (refusal) return refusal;
    countedByCall.set(evaluated, furtherSteps([counted, steps], []));
  }
  if (isForm) answeredByCall.set(evaluated, { ...answeredSoFar(permit), ...checked.cleaned });
  return checked.cleaned;
}

/** Whether extra input needs no approval, cap, rate limit or sequence step beyond what the call already has. */
export function staysWithin({ decision }: Permit, again: Omit<Decision, 'args'>): boolean {
  return covers(decision, { ...again, args: decision.args });
}

/** The steps that are met in `all` and not in `known`, if there are any. */
function furtherSteps(all: (StepsMet | undefined)[], known: (StepsMet | undefined)[]): StepsMet | undefined {
  let further: StepsMet | undefined;
  for (const [key, steps] of all.flatMap((met) => Object.entries(met ?? {}))) {
    const own = steps.filter((step) => ![...known, further].some((met) => met?.[key]?.includes(step)));
    if (own.length > 0)
      further = { ...further, [key]: [...(further?.[key] ?? []), ...own].sort((a, b) => a - b) };
  }
  return further;
}
