import { isJsonObject, type JsonObject } from '#json';
import { decide } from '#policy';
import { Refusal } from '#refusal';
import type { HostResolver } from './host-resolver.ts';
import type { Permit, Authorization } from './call-evaluator.ts';
import { covers } from './covers.ts';

const ACTIONS: unknown[] = ['accept', 'decline', 'cancel'];
const OF_SAMPLES_AND_ROOTS = ['role', 'content', 'model', 'stopReason', 'roots'];
const UNREADABLE = new Refusal(
  'INVALID_ARGUMENTS',
  'An answer needs an "action" of accept, decline or cancel.',
);
const NEEDS_MORE = new Refusal(
  'FIREWALL_BLOCKED',
  'This answer falls under a rule that the call did not. Send it as an argument of a new call.',
);

/**
 * What a client answers to a server's question is input to the tool, so it is judged as further arguments of the
 * same call: the fields of a form, or else a sample or roots. Gives the answer to send, cleaned.
 */
export async function checkAnswer(
  permit: Permit,
  answer: JsonObject,
  resolver: HostResolver,
): Promise<JsonObject | Refusal> {
  const { action, content } = answer;
  if (action !== undefined && !ACTIONS.includes(action)) return UNREADABLE;
  // A careless server takes `content` for a form whatever stands beside it.
  const form = isJsonObject(content) ? await checkFields(permit, content, resolver) : undefined;
  if (form instanceof Refusal) return form;
  if (action !== undefined) return form ? { action, content: form } : { action };
  const known = Object.entries(answer).filter(([key]) => OF_SAMPLES_AND_ROOTS.includes(key));
  return checkFields(permit, { ...Object.fromEntries(known), ...(form && { content: form }) }, resolver);
}

async function checkFields(
  { effectivePolicy: { context, policy }, evaluated, decision }: Permit,
  fields: JsonObject,
  resolver: HostResolver,
): Promise<JsonObject | Refusal> {
  const call = { ...evaluated, args: { ...evaluated.args, ...fields }, checkArguments: undefined };
  let again = decide(context, policy, call);
  if (!again.refusal && again.unresolved.length > 0) {
    const addresses = new Map([
      ...(evaluated.addresses ?? []),
      ...(await resolver.resolve(again.unresolved)),
    ]);
    again = decide(context, policy, { ...call, addresses });
  }
  if (again.refusal) return again.refusal;
  // The tool still has its arguments, so a field of the same name must not hide one from a rule.
  const shadowed = decide(context, policy, { ...call, args: { ...fields, ...evaluated.args } });
  if (shadowed.refusal) return shadowed.refusal;
  if (!covers(decision, { ...again, args: decision.args })) return NEEDS_MORE;

  // Cleaning may have changed keys too, so what is not the call's own is the answer's.
  const own = ([key]: [string, unknown]) => Object.hasOwn(fields, key) || !Object.hasOwn(decision.args, key);
  return Object.fromEntries(Object.entries(again.args).filter(own));
}

/** The same for the answers that a call brings with it, from the round before. */
export async function checkAnswers(
  permit: Permit,
  answers: JsonObject,
  resolver: HostResolver,
): Promise<Authorization> {
  const cleaned: [string, JsonObject][] = [];
  for (const [key, answer] of Object.entries(answers)) {
    const evaluated = isJsonObject(answer) ? await checkAnswer(permit, answer, resolver) : UNREADABLE;
    if (evaluated instanceof Refusal)
      return { refusal: evaluated, skill: permit.skill, effectivePolicy: permit.effectivePolicy };
    cleaned.push([key, evaluated]);
  }
  return { ...permit, answers: Object.fromEntries(cleaned) };
}
