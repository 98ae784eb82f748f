import { ClientProxyFactory, Transport } from '@nestjs/microservices';
import { firstValueFrom, timeout } from 'rxjs';
import { connectionOptions } from '#bus';
import { Problem, type RelayedReply, type RelayedRequest } from '#service';

const TIMEOUT_MS = 10_000;
const UNREACHABLE = new Problem('unavailable', 'The sessions service does not answer. Try again shortly.');

/** Hands a request to `sessions`, which alone checks the credential, reaches Postgres and signs tokens. */
export class SessionsRelay {
  readonly #client;

  constructor(natsUrl: string) {
    this.#client = ClientProxyFactory.create({
      transport: Transport.NATS,
      options: connectionOptions(natsUrl),
    });
  }

  /** Answers the value that `sessions` gave, or a `Problem`. */
  async ask(subject: string, request: RelayedRequest): Promise<unknown> {
    try {
      const reply = await firstValueFrom(
        this.#client.send<RelayedReply>(subject, request).pipe(timeout(TIMEOUT_MS)),
      );
      if ('value' in reply) return reply.value;
      return new Problem(reply.problem.kind, reply.problem.detail, reply.problem.errors);
    } catch {
      return UNREACHABLE;
    }
  }

  async close(): Promise<void> {
    await this.#client.close();
  }
}
