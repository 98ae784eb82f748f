import type { ToolSettings } from '#config';
import type { JsonObject } from '#json';
import type { ArgumentCheck } from '#policy';
import { Refusal } from '#refusal';
import type { ClientChannel } from './client-channel.ts';
import type { Answer, Failure } from './mcp/transport.ts';

export interface Tool {
  /** `<connector>.<tool>`. */
  readonly name: string;
  readonly connector: string;
  /** As the server lists it. */
  readonly definition: JsonObject;
  readonly inputSchema?: JsonObject;
  readonly checkArguments?: ArgumentCheck;
  readonly settings: ToolSettings;
  /**
   * Sends one `tools/call` with the request's own `params`, under the server's name for the tool. It never
   * rejects and never retries. `precondition` is asked after any wait for a process, a token or a socket.
   */
  call(
    params: JsonObject,
    clientChannel?: ClientChannel,
    precondition?: Precondition,
    traceparent?: string,
  ): Promise<Answer | Refusal>;
}

/** Why a call may no longer be sent. */
export type Precondition = () => Refusal | undefined;

/** After any other refusal from `Tool.call`, the server was certainly sent nothing. */
export function mayHaveRun({ name }: Refusal): boolean {
  return name === 'UPSTREAM_FAILED' || name === 'UPSTREAM_TIMEOUT' || name === 'RESULT_WITHHELD';
}

export const UNKNOWN_TOOL = new Refusal('UNKNOWN_TOOL', 'No such tool. A tool is named <connector>.<tool>.');

export function unavailable(connector: string, reason: string): Refusal {
  return new Refusal('UNAVAILABLE', `Connector "${connector}" ${reason}. Nothing ran; try again shortly.`);
}

export function refusalFor(connector: string, { kind, reason }: Failure): Refusal {
  const warning = `Connector "${connector}" ${reason}. The tool may have run; check before calling it again.`;
  switch (kind) {
    case 'unsent':
      return unavailable(connector, reason);
    case 'broken':
    case 'cancelled':
      return new Refusal('UPSTREAM_FAILED', warning);
    case 'expired':
      return new Refusal('UPSTREAM_FAILED', `Connector "${connector}" ${reason}. Call the tool again.`);
    case 'timeout':
      return new Refusal('UPSTREAM_TIMEOUT', warning);
    case 'oversized':
      return new Refusal(
        'RESULT_WITHHELD',
        `The tool ran, but connector "${connector}" ${reason}. Ask for less.`,
      );
  }
}
