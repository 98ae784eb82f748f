import { isJsonObject, type Json, type JsonObject } from '#json';
import { anyEnds, Branch, underItems, underKey } from './paths.ts';
import type { ResultSettings } from './schema.ts';

const SELECT = {
  type: 'array',
  items: { type: 'string' },
  description: 'Return only these fields of the result, such as "id" or "owner.name".',
};
const TRANSFORM = {
  type: 'string',
  description:
    'A JavaScript function, such as "(data) => data.items.length". Only its value is returned. It has no I/O.',
};

/**
 * A tool's definition, adjusted to its presented results, so that a client which validates accepts every result.
 * `sanitized` says that a rule may change the result's strings too.
 */
export function presentedDefinition(
  definition: JsonObject,
  { present = {}, sandbox }: ResultSettings,
  sanitized: boolean,
): JsonObject {
  const { inputSchema, outputSchema, ...presented } = definition;
  const input = isJsonObject(inputSchema) ? inputSchema : { type: 'object' };
  const offered = { ...(present.select && { _select: SELECT }), ...(sandbox && { _transform: TRANSFORM }) };
  const properties = isJsonObject(input['properties']) ? input['properties'] : {};
  presented['inputSchema'] =
    present.select || sandbox ? { ...input, properties: { ...properties, ...offered } } : input;
  if (!isJsonObject(outputSchema) || sandbox) return presented;

  const { fields, redact, max_items, max_bytes, select } = present;
  if (!sanitized && !fields && !redact && !max_items && !max_bytes && !select)
    return { ...presented, outputSchema };
  const loose = loosen(outputSchema, fields && Branch.of(fields), !redact);
  if (outputSchema['type'] === 'object') loose['type'] = 'object';
  return { ...presented, outputSchema: loose };
}

/** Keeps a schema's annotations, and drops the constraints that a cut, a mask or a selection could break. */
function loosen(
  schema: Json | undefined,
  fields: readonly Branch[] | undefined,
  keepTypes: boolean,
): JsonObject {
  if (!isJsonObject(schema)) return {};
  const { type, title, description, properties, items, prefixItems, nullable } = schema;
  const paths = fields && anyEnds(fields) ? undefined : fields;
  const loose: JsonObject = { ...(title && { title }), ...(description && { description }) };
  if (keepTypes && type && !nullable) loose['type'] = type;
  if (isJsonObject(items) && !prefixItems)
    loose['items'] = loosen(items, paths && underItems(paths), keepTypes);
  if (isJsonObject(properties)) {
    const kept = Object.entries(properties).filter(([key]) => !paths || underKey(paths, key).length > 0);
    loose['properties'] = Object.fromEntries(
      kept.map(([key, each]) => [key, loosen(each, paths && underKey(paths, key), keepTypes)]),
    );
  }
  return loose;
}
