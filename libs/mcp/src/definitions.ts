import { isJsonObject, type JsonObject } from '#json';

/** A tool that requires a task is not listed: its result would come back in a request that the pipeline does not see. */
export function needsTask({ execution }: JsonObject): boolean {
  return isJsonObject(execution) && execution['taskSupport'] === 'required';
}

/** Clients refuse a whole list for one schema whose root they do not take. */
export function definitionFor(definition: JsonObject, modern: boolean): JsonObject {
  const { inputSchema, outputSchema } = definition;
  const listed: JsonObject = {
    ...definition,
    inputSchema: { ...(isJsonObject(inputSchema) && inputSchema), type: 'object' },
  };
  if (!isJsonObject(outputSchema) || (!modern && outputSchema['type'] !== 'object'))
    delete listed['outputSchema'];
  return listed;
}
