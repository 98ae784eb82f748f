import type { JsonObject } from '#json';
import { Refusal } from '#refusal';
import type { Call } from '../call/call.ts';
import { checkSpelling } from '../call/spelling.ts';
import type { NamedArguments } from '../network/destinations.ts';
import type { CompiledContext } from './compile.ts';
import type { RateLimit } from './rate-limit.ts';

export interface ContextCheck {
  refusal?: Refusal;
  /** The pattern of the capability or deny-list entry that decided. */
  capability?: string;
  maxResponseSize?: number;
  rateLimits?: readonly RateLimit[];
  named?: NamedArguments;
}

const DENIED = new Refusal('POLICY_VIOLATION_TOOL_DENIED', "The tool is on this session's deny list.");
const NO_CAPABILITY = new Refusal(
  'POLICY_VIOLATION_NO_MATCHING_CAPABILITY',
  'This session has no capability for the tool. Use one of the listed tools.',
);

/** The deny list, then the first capability that names the tool. If its constraints fail, no later one is tried. */
export function checkContext(context: CompiledContext, call: Call, args: JsonObject): ContextCheck {
  const denied = context.denyList.find((entry) => entry.matches(call.tool));
  if (denied) return { refusal: DENIED, capability: denied.pattern };
  const owner = context.capabilities.find((capability) => capability.matches(call.tool));
  if (!owner) return { refusal: NO_CAPABILITY };
  const misspelled = checkSpelling(call.args, call.inputSchema);
  if (misspelled) return { refusal: misspelled, capability: owner.pattern };
  for (const constraint of owner.constraints) {
    const refusal = constraint(args, call, owner.named);
    if (refusal) return { refusal, capability: owner.pattern };
  }
  const { pattern, maxResponseSize, rateLimits, named } = owner;
  return { capability: pattern, maxResponseSize, rateLimits, named };
}

/** Whether the context could allow the tool, given the right arguments. */
export function mayCall(context: CompiledContext, tool: string): boolean {
  return (
    !context.denyList.some((entry) => entry.matches(tool)) &&
    context.capabilities.some((capability) => capability.matches(tool))
  );
}
