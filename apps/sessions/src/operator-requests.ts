import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { Authenticator, hasScope, type Operator } from '#auth/operators';
import { log, Problem, type RelayedReply, type RelayedRequest } from '#runtime';

/** Checks the credential and the input of a request that a gateway relays for an operator. */
@Injectable()
export class OperatorRequests {
  constructor(private readonly authenticator: Authenticator) {}

  async answer<Input>(
    { authorization, input }: RelayedRequest,
    schema: z.ZodType<Input>,
    handle: (operator: Operator, input: Input) => Promise<unknown>,
  ): Promise<RelayedReply> {
    try {
      const operator = await this.authenticator.authenticate(authorization);
      if (operator instanceof Problem) return { problem: operator };
      if (operator.role !== 'launcher' && !hasScope(operator, 'seal.session.create')) {
        return {
          problem: new Problem('forbidden', 'This needs a launcher key, or the scope seal.session.create.'),
        };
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
