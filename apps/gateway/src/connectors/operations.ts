import type { JsonObject } from '#json';

/** The requests other than `tools/call` that pass through the pipeline like tool calls. */
export type Operation = 'resources/read' | 'resources/subscribe' | 'prompts/get' | 'completion/complete';

/** The list requests other than `tools/list`, each with the key of its items. */
export const LISTINGS = {
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
  'prompts/list': 'prompts',
} as const;

export type Listing = keyof typeof LISTINGS;

const [text, object] = [{ type: 'string' }, { type: 'object', additionalProperties: true }];
const schema = (properties: JsonObject): JsonObject => ({ type: 'object', properties });

/** The arguments that the rules see, which are the request's own `params`. */
export const OPERATION_SCHEMAS: Record<Operation, JsonObject> = {
  'resources/read': schema({ uri: text }),
  'resources/subscribe': schema({ uri: text }),
  'prompts/get': schema({ name: text, arguments: object }),
  'completion/complete': schema({ ref: object, argument: object, context: object }),
};
