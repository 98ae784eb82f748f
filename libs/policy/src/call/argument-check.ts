import { Ajv, type ErrorObject, type Options } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import RE2 from 're2';
import { type Json, type JsonObject, stringifyJson } from '#json';
import { canonicalJson, Refusal } from '#seal';

export type ArgumentCheck = (args: JsonObject) => Refusal | undefined;

const OPTIONS: Options = {
  strictTypes: false,
  strictTuples: false,
  validateFormats: false,
  ownProperties: true,
  // An agent chooses the text that a pattern runs on.
  code: { regExp: Object.assign((pattern: string) => new RE2(pattern, 'u'), { code: 're2' }) },
};

/** Compiles a JSON Schema of draft 2020-12 or, if it says so, draft 7. Throws if it is not one. */
export function compileArgumentCheck(schema: JsonObject): ArgumentCheck {
  const { $schema: dialect } = schema;
  const ajv =
    typeof dialect === 'string' && dialect.includes('draft-07') ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
  // Ajv's own check of this keyword compares every pair of items.
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    schemaType: 'boolean',
    errors: false,
    validate: (wanted: boolean, items: Json[]) =>
      !wanted || new Set(items.map((item) => canonicalJson(item))).size === items.length,
  });
  const validate = ajv.compile(byValue(schema));
  if ('$async' in validate) throw new Error('"$async" is not a JSON Schema keyword');
  return (args) => (validate(byValue(args)) ? undefined : invalid(validate.errors ?? []));
}

/** A schema compares numbers by value, however they were spelled. */
function byValue(value: JsonObject): object {
  return JSON.parse(stringifyJson(value)) as object;
}

/** A field's place may be made of the agent's own keys, so it goes in the details and not in the message. */
function invalid(faults: ErrorObject[]): Refusal {
  const errors = faults.map(({ instancePath, params, message }) => {
    const key: unknown = params['missingProperty'] ?? params['additionalProperty'];
    return { path: typeof key === 'string' ? `${instancePath}/${key}` : instancePath, message };
  });
  const rules = faults.map(({ schemaPath, message }) => `${message} (${schemaPath})`).join('; ');
  return new Refusal('INVALID_ARGUMENTS', `The arguments do not fit the tool's schema: ${rules}.`, {
    errors,
  });
}
