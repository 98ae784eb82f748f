import { Module } from '@nestjs/common';
import { Conversations } from '#state';
import { OverviewController } from '../overview/overview.controller.ts';
import { OverviewService } from '../overview/overview.service.ts';
import { SessionsController } from '../sessions/sessions.controller.ts';
import { SessionsService } from '../sessions/sessions.service.ts';
import { SignInController } from '../sign-in/sign-in.controller.ts';
import { SignInService } from '../sign-in/sign-in.service.ts';

/** The routes that exist for the console's sake. Any other client may use them too. */
@Module({
  controllers: [OverviewController, SessionsController, SignInController],
  providers: [Conversations.provider, OverviewService, SessionsService, SignInService],
})
export class ConsoleModule {}
