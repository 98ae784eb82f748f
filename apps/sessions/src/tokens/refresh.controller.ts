import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { DataSource, IsNull } from 'typeorm';
import { SESSION_REQUESTS } from '#events';
import { Refusal, tooOften } from '#refusal';
import { PerMinuteLimiter } from '#runtime';
import { scopedId } from '#state';
import { Outbox, SessionRow } from '#store';
import { answerAgent } from '../agent-requests.ts';
import { TokenIssuer } from './token-issuer.ts';

const REFRESHES_PER_MINUTE = 60;
const ENDED = new Refusal('SESSION_NOT_FOUND', 'The session was ended. Open a new one.');

@Controller()
export class RefreshController {
  readonly #refreshes = new PerMinuteLimiter();

  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly tokens: TokenIssuer,
  ) {}

  /** The gateway has checked the envelope that asked for this, and used it up. */
  @MessagePattern(SESSION_REQUESTS.refresh)
  refresh({ input: { workspace, id } }: { input: { workspace: string; id: string } }) {
    return answerAgent(async () => {
      const wait = this.#refreshes.take(scopedId(workspace, id), REFRESHES_PER_MINUTE);
      if (wait > 0) return tooOften('This session has refreshed its token too often.', wait);
      const session = await this.store.manager.findOneBy(SessionRow, { workspace, id, revoked_at: IsNull() });
      if (!session) return ENDED;
      const { grant, event } = await this.tokens.issue(session);
      return this.outbox.write(async (change) => {
        change.emit(event);
        return grant;
      });
    });
  }
}
