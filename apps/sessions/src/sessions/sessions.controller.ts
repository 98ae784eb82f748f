import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import type { z } from 'zod';
import { SESSION_REQUESTS } from '#events';
import { Authenticator, hasScope, type Operator } from '#operator-auth';
import { log, Problem, type RelayedReply, type RelayedRequest } from '#service';
import { listSessionsSchema, openSessionSchema, sessionIdSchema } from './schemas.ts';
import { SessionsService } from './sessions.service.ts';

@Controller()
export class SessionsController {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly sessions: SessionsService,
  ) {}

  @MessagePattern(SESSION_REQUESTS.open)
  open(request: RelayedRequest) {
    return this.#answer(request, openSessionSchema, (operator, body) => this.sessions.open(operator, body));
  }

  @MessagePattern(SESSION_REQUESTS.list)
  list(request: RelayedRequest) {
    return this.#answer(request, listSessionsSchema, (operator, query) =>
      this.sessions.list(operator, query),
    );
  }

  @MessagePattern(SESSION_REQUESTS.get)
  get(request: RelayedRequest) {
    return this.#answer(request, sessionIdSchema, (operator, { id }) => this.sessions.get(operator, id));
  }

  @MessagePattern(SESSION_REQUESTS.revoke)
  revoke(request: RelayedRequest) {
    return this.#answer(request, sessionIdSchema, (operator, { id }) => this.sessions.revoke(operator, id));
  }

  async #answer<Input>(
    { authorization, input }: RelayedRequest,
    schema: z.ZodType<Input>,
    handle: (operator: Operator, input: Input) => Promise<unknown>,
  ): Promise<RelayedReply> {
    try {
      const operator = await this.authenticator.authenticate(authorization);
      if (operator instanceof Problem) return { problem: operator };
      if (!hasScope(operator, 'seal.session.create')) {
        return { problem: new Problem('forbidden', 'This needs the scope seal.session.create.') };
      }
      const parsed = schema.safeParse(input);
      const value = parsed.success
        ? await handle(operator, parsed.data)
        : Problem.invalid(parsed.error.issues);
      return value instanceof Problem ? { problem: value } : { value };
    } catch (err) {
      log.error({ err }, 'a session request failed');
      return { problem: new Problem('unavailable', 'Sessions cannot be reached now. Try again shortly.') };
    }
  }
}
