import { isJsonObject, type Json, type JsonObject, repeatsKey, stringifyJson } from '#json';
import { Refusal } from '#seal';
import type { Format, OfferedTool } from './format.ts';
import { MAX_NAME_LENGTH, quoted, uninspectable } from './offers.ts';
import { textIn } from './read.ts';

const BYTES_PER_TOKEN = 4;
const MAX_TOOLS = 10_000;

export interface ModelRequest {
  fields: JsonObject;
  model: string;
  tools: OfferedTool[];
}

/** `json` is what `text` parses to. A provider must not be able to read the text in another way. */
export function readRequest(format: Format, text: string, json: Json): ModelRequest | Refusal {
  if (!isJsonObject(json)) return uninspectable('a body that is not a JSON object');
  if (repeatsKey(text, json)) return uninspectable('a body in which an object has the same key twice');
  // Some servers match a field's name in any case.
  const odd = Object.keys(json).find((key) => /[^a-z\d_-]/.test(key));
  if (odd !== undefined) return uninspectable(`the field ${quoted(odd)}, whose name is not in lower case`);
  const model = textIn(json['model']);
  if (model.length > MAX_NAME_LENGTH) return uninspectable('a model with so long a name');

  const tools: OfferedTool[] = [];
  for (const offer of format.offers(json)) {
    if (offer instanceof Refusal) return offer;
    if (tools.push(offer) > MAX_TOOLS) return uninspectable(`more than ${MAX_TOOLS} tools`);
  }
  return { fields: json, model, tools };
}

/** The body for the provider. The client's bytes are kept unless one of its fields changes. */
export function printRequest(sent: Buffer, fields: JsonObject, amended: JsonObject | undefined): Buffer {
  if (!amended) return sent;
  if (Object.keys(amended).some((key) => key in fields))
    return Buffer.from(stringifyJson({ ...fields, ...amended }));
  const added = Buffer.from(`,${stringifyJson(amended).slice(1)}`);
  return Buffer.concat([sent.subarray(0, sent.lastIndexOf('}')), added]);
}

export function estimateTokens(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}
