import { printedForm } from './large-container.ts';
import { endOfString } from './tokens.ts';
import { isJsonObject, type Json } from './value.ts';

const [QUOTE, COLON] = [0x22, 0x3a];

/** Whether an object in `text`, which parses to `value`, has a key twice. Parsers differ on which one counts. */
export function repeatsKey(text: string, value: Json): boolean {
  return countWrittenKeys(text) !== countKeys(value);
}

function countWrittenKeys(text: string): number {
  let written = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = endOfString(text, at);
    else if (char === COLON) written++;
  }
  return written;
}

function countKeys(value: Json | undefined): number {
  const printed = printedForm(value);
  if (printed) return countWrittenKeys(printed);
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countKeys(item);
  else if (isJsonObject(value)) for (const key in value) count += 1 + countKeys(value[key]);
  return count;
}
