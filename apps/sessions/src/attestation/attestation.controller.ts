import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { SESSION_REQUESTS } from '#events';
import { Refusal } from '#refusal';
import { Problem, type RelayedRequest } from '#runtime';
import type { SessionGrant } from '#seal';
import { answerAgent } from '../agent-requests.ts';
import { OperatorRequests } from '../operator-requests.ts';
import { SessionWriter } from '../sessions/session-writer.ts';
import { newSession } from '../sessions/new-session.ts';
import { NO_SUCH_SCOPE, refuseProven } from './proof.ts';
import { attestSchema, ticketSchema } from './schemas.ts';
import { isTicket, Tickets } from './tickets.ts';
import { Workloads } from './workloads.ts';

const BAD_REQUEST =
  'Send public_key (32 raw bytes in base64), workload_id and security_context, and no more.';

@Controller()
export class AttestationController {
  constructor(
    private readonly requests: OperatorRequests,
    private readonly tickets: Tickets,
    private readonly workloads: Workloads,
    private readonly sessionWriter: SessionWriter,
  ) {}

  @MessagePattern(SESSION_REQUESTS.ticket)
  ticket(request: RelayedRequest) {
    return this.requests.answer(request, ticketSchema, (operator, body) =>
      this.tickets.issue(operator, body),
    );
  }

  @MessagePattern(SESSION_REQUESTS.attest)
  attest({ input }: RelayedRequest) {
    return answerAgent(() => this.#attest(input));
  }

  async #attest(input: unknown): Promise<SessionGrant | Refusal | Problem> {
    const { data, error } = attestSchema.safeParse(input);
    if (error)
      return new Refusal('ATTESTATION_FAILED', BAD_REQUEST, { errors: Problem.invalid(error.issues).errors });

    const { workload_id: proof, security_context: context, public_key } = data;
    const entitlement = await (isTicket(proof)
      ? this.tickets.redeem(proof, context)
      : this.workloads.prove(proof, context));
    if (entitlement instanceof Refusal) return entitlement;

    const { plan, seconds, actor } = entitlement;
    const expires_at = new Date(Date.now() + seconds * 1000);
    const grant = await this.sessionWriter.createSigned(
      newSession(plan, { auth: 'signed', public_key, expires_at }),
      actor,
    );
    return grant instanceof Problem && grant.kind === 'invalid' ? refuseProven(NO_SUCH_SCOPE, plan) : grant;
  }
}
