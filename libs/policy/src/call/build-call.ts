import type { JsonObject } from '#json';
import { Refusal } from '#refusal';
import { toMicrocents } from '../cost.ts';
import type { FlowSettings } from '../flow/schema.ts';
import type { Call } from './call.ts';
import { withoutClientArguments } from './client-arguments.ts';

/** What the agent sent, and the skill that owns the tool. */
interface SentCall extends Pick<Call, 'tool' | 'args' | 'skill' | 'emitted'> {
  /** A cost that the agent reports, on top of the tool's price. */
  reportedCents?: number;
}

/** Where the call runs. */
export type CallPlace = Pick<Call, 'cwd' | 'cwdIsGuess' | 'installation' | 'realPaths'>;

/** What the connector and the config say about a tool. */
interface ToolDefinition extends Pick<Call, 'inputSchema' | 'checkArguments' | 'namedDestination'> {
  settings: FlowSettings & {
    destination_args?: readonly string[];
    destinations?: readonly string[];
    cost_cents?: number;
    programs?: Call['programs'];
  };
}

/** Makes the evaluator's input. `own` has the arguments without `_select` and `_transform`, or refuses those. */
export function buildCall(
  { tool, args, skill, emitted, reportedCents = 0 }: SentCall,
  definition: ToolDefinition | undefined,
  own: { args: JsonObject } | Refusal,
  place: CallPlace = {},
): Call & { microcents: number } {
  const given = own instanceof Refusal ? args : own.args;
  return {
    tool,
    // A call that a model has only emitted is still on its way to the client, which needs its own arguments.
    args: emitted ? given : withoutClientArguments(given, definition?.inputSchema),
    skill,
    cwd: place.cwd,
    cwdIsGuess: place.cwdIsGuess,
    installation: place.installation,
    realPaths: place.realPaths,
    inputSchema: definition?.inputSchema,
    checkArguments: own instanceof Refusal ? () => own : definition?.checkArguments,
    destinationArgs: definition?.settings.destination_args,
    destinations: definition?.settings.destinations,
    namedDestination: definition?.namedDestination,
    effect: definition?.settings.effect,
    returns: definition?.settings.returns,
    targetArgs: definition?.settings.target_args,
    trustedFields: definition?.settings.trusted_fields,
    conversation: undefined,
    programs: definition?.settings.programs,
    emitted,
    microcents: toMicrocents(definition?.settings.cost_cents ?? 0) + toMicrocents(reportedCents),
  };
}
