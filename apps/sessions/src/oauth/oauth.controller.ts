import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { SESSION_REQUESTS } from '#events';
import type { OAuthCaller } from '#seal';
import { Outbox } from '#store';
import { answerAgent } from '../agent-requests.ts';
import { ensureSession } from './daily-session.ts';

@Controller()
export class OAuthController {
  constructor(private readonly outbox: Outbox) {}

  /** The gateway has verified the caller's access token, and knows of no session for it. */
  @MessagePattern(SESSION_REQUESTS.oauth)
  open({ input }: { input: OAuthCaller }) {
    return answerAgent(() => this.outbox.write((change) => ensureSession(change, input)));
  }
}
