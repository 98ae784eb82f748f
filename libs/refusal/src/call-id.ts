import { Refusal } from './codes.ts';

/** Adds what `callward explain` needs. It goes into the message too, since that is what people see and paste. */
export function withCallId(
  refusal: Refusal,
  { call_id, rule_label }: { call_id?: string; rule_label?: string },
): Refusal {
  const { name, message, details, reason } = refusal;
  if (call_id === undefined || 'call_id' in details) return refusal;
  const more = rule_label ? { call_id, rule_label } : { call_id };
  return new Refusal(
    name,
    `${message} ${callReference(call_id, rule_label)}`,
    { ...details, ...more },
    reason,
  );
}

export function callReference(callId: string, ruleLabel?: string): string {
  return `(${ruleLabel ? `rule: ${JSON.stringify(ruleLabel)}, ` : ''}call_id: ${callId})`;
}

const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';
// A refusal may name other ids, and a terminal may have wrapped it.
const NAMED_ID = new RegExp(`call_id\\W{0,6}(${UUID})`, 'gi');
const BARE_ID = new RegExp(`^\\W*(${UUID})\\W*$`, 'i');
const IN_MESSAGE = new RegExp(`call_id:(${UUID})\\)`, 'i');

/** The id of the call in a pasted refusal, or in a text that is only the id. */
export function callIdIn(text: string): string | undefined {
  const joined = text.replace(/[\s│┃]/g, '');
  const found = BARE_ID.exec(joined) ?? IN_MESSAGE.exec(joined) ?? [...joined.matchAll(NAMED_ID)].at(-1);
  return found?.[1]?.toLowerCase();
}
