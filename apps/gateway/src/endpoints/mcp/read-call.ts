import { isJsonObject, type JsonObject } from '#json';
import type { Operation } from '../../connectors/index.ts';
import type { ToolCall } from '../../pipeline/tool-call.ts';
import type { HttpContext } from './request.ts';
import { invalidParams, type RpcError } from './rpc-error.ts';

export const MAX_URI_LENGTH = 8192;

/** Reading a resource, getting a prompt or completing an argument, as the call that the rules will evaluate. */
export function readOperation(
  { caller, connector }: HttpContext,
  method: Operation,
  params: JsonObject,
): ToolCall | RpcError {
  const args = argumentsOf(method, params);
  if (typeof args === 'string') return invalidParams(args);
  // To be told that a resource has changed takes the right to read it.
  const name = method === 'resources/subscribe' ? 'resources/read' : method;
  return { caller, tool: `${connector}.${name}`, operation: method, args, params };
}

function argumentsOf(method: Operation, params: JsonObject): JsonObject | string {
  const { uri, name, arguments: given, ref, argument, context } = params;
  switch (method) {
    case 'resources/read':
    case 'resources/subscribe':
      if (typeof uri === 'string' && uri.length <= MAX_URI_LENGTH) return { uri };
      return `params.uri must be a string of up to ${MAX_URI_LENGTH} characters.`;
    case 'prompts/get':
      if (typeof name !== 'string') return 'params.name must be a string.';
      if (given === undefined || given === null) return { name };
      return isJsonObject(given) ? { name, arguments: given } : 'params.arguments must be an object.';
    case 'completion/complete':
      if (!isJsonObject(ref) || !isJsonObject(argument))
        return 'params.ref and params.argument must be objects.';
      return isJsonObject(context) ? { ref, argument, context } : { ref, argument };
  }
}
