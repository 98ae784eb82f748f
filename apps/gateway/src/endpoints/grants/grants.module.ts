import { Module } from '@nestjs/common';
import { EndpointBaseModule } from '../endpoint-base.module.ts';
import { OwnGrantsController } from './own-grants.controller.ts';
import { SignInController } from './sign-in.controller.ts';
import { SignIns } from './sign-ins.ts';

/** People's routes. They take no calls, so this is no `Endpoint`. */
@Module({
  imports: [EndpointBaseModule],
  controllers: [SignInController, OwnGrantsController],
  providers: [SignIns],
})
export class GrantsModule {}
