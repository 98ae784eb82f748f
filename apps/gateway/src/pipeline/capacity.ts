import { Refusal } from '#refusal';
import type { Tool } from '../connectors/index.ts';
import { refusePermit } from './claim.ts';
import type { Authorization } from './permit.ts';
import type { ToolCall } from './tool-call.ts';

type Returned = Awaited<ReturnType<Tool['call']>>;

/** From here on a call waits for judges, people or its tool, and counts against its connector. */
export function reserveConnector({ caller, emitted }: ToolCall, authorization: Authorization): Authorization {
  // A model's calls are part of its request, which counts against its provider.
  if (authorization.refusal || emitted) return authorization;
  const refusal = caller.reservation?.waitFor(authorization.tool.connector);
  return refusal ? refusePermit(authorization, refusal) : authorization;
}

export function reserveReply({ caller }: ToolCall, returned: Returned): Returned {
  return returned instanceof Refusal ? returned : (caller.reservation?.holdReply(returned.bytes) ?? returned);
}
