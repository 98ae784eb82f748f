import type { AuditEvent } from '#events';
import type { JsonObject } from '#json';
import type { Reply } from '#mcp';
import type { Call } from '#policy';
import type { Channel, Operation, Tool } from '../connectors/index.ts';
import type { Caller } from '../identity/caller.ts';
import type { Destination } from '../telemetry/spans.ts';
import { Timeline } from '../telemetry/timeline.ts';

/** What every endpoint makes of its request. */
export interface ToolCall {
  caller: Caller;
  /** `<connector>.<tool>` */
  tool: string;
  args: JsonObject;
  /** The request's `params` as they came. `forwardedParams` chooses what reaches the tool. */
  params: JsonObject;
  /** Set if the request is not a `tools/call`. `args` are then its `params`. */
  operation?: Operation;
  /** The way back to an MCP client, for progress, logs and questions. */
  channel?: Channel;
  /** The id of the client's MCP session, if it has one. */
  mcpSession?: string;
  /** A cost that the agent reports, on top of the tool's price. Check it with `centsSchema`. */
  reportedCents?: number;
  /** The folder in which the agent will run a `local` tool. */
  cwd?: string;
  /** Whether the agent has hung up. Asked only while the call waits for a person. */
  isAbandoned?: () => boolean;
  /** Set by the pipeline: the call's first decision, which was to hold it, or was made on a coding agent's hook. */
  heldAs?: AuditEvent;
  /** Set by the pipeline: `heldAs` is the hook's decision, and its session is the conversation. */
  followsHook?: boolean;
  /** Whether the agent's program will ask its user about a hold that the requester may approve. */
  canAsk?: boolean;
  /** Set when the agent will run the tool itself. No connector is looked for. */
  local?: Tool;
  /** Set when a model has emitted the call, and it is on its way to the agent. */
  emitted?: Call['emitted'];
  /** Then also: the request that the model answers. */
  within?: Timeline;
}

/** What tool calls and model requests have in common. */
export type BaseCall = Pick<ToolCall, 'caller' | 'heldAs' | 'emitted' | 'canAsk'> & { tool?: string };

/** What an agent says of a tool that it ran itself. */
export interface ReportedResult {
  /** From the answer that allowed the call. */
  callId?: string;
  reply: ToolReply;
  /** Missing if the agent only says how the call ended. */
  bytes?: number;
  durationMs?: number;
}

/** What the tool answered, less the JSON-RPC id. */
export type ToolReply = Reply;

export function timelineOf({ caller, params, within }: ToolCall): Timeline {
  return within?.inner() ?? new Timeline(caller.evidence.door ?? '', caller.arrival, params['_meta']);
}

export function destinationOf({ operation }: ToolCall, { connector, name }: Tool): Destination {
  return { kind: 'connector', name: connector, method: operation ?? 'tools/call', tool: name };
}
