import { Injectable } from '@nestjs/common';
import { Refusal } from '#refusal';
import { type Claim, type ClaimStep, refusePermit } from '../../claim.ts';
import type { Permit } from '../../permit.ts';
import type { ToolCall } from '../../tool-call.ts';
import { Judges } from './judges.ts';

const UNSAFE = new Refusal(
  'INPUT_REJECTED',
  'A judge found the arguments unsafe. Send only the data that the tool needs, with no instructions in it.',
);
const NO_ANSWER = new Refusal(
  'UNAVAILABLE',
  'No judge gave a verdict on the arguments, and nothing ran. Try again, or send less.',
);

/** Asks a tool's judges about the arguments that it would get. It takes nothing, so has nothing to give back. */
@Injectable()
export class InputFirewall implements ClaimStep {
  constructor(private readonly judges: Judges) {}

  appliesTo({ tool }: Permit): boolean {
    return tool.settings.input_firewall !== undefined;
  }

  async claim(_: ToolCall, permit: Permit): Promise<Claim> {
    const { tool, decision, answers } = permit;
    const panel = tool.settings.input_firewall;
    const subject = { tool: tool.name, arguments: decision.args, ...(answers && { answers }) };
    const verdict = panel && (await this.judges.judge(panel, 'arguments', subject));
    return { authorization: verdict?.safe ? permit : refusePermit(permit, verdict ? UNSAFE : NO_ANSWER) };
  }
}
