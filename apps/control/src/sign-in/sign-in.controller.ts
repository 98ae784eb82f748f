import { Body, Controller, Delete, Get, Headers, Post } from '@nestjs/common';
import type { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { codeSchema, linkSchema, meSchema, providerSchema, tokenSchema } from './schemas.ts';
import { SignInService } from './sign-in.service.ts';

@Controller('api')
export class SignInController {
  constructor(private readonly signIns: SignInService) {}

  @Get('workspace/me')
  @Route({
    role: 'member',
    approver: true,
    summary: 'Identify the caller from its credential',
    returns: meSchema,
  })
  me(@Caller() { name, workspace, role }: Operator) {
    return { name, workspace, role };
  }

  @Post('workspace/sign-in')
  @Route({
    role: 'member',
    approver: true,
    summary: 'Create a one-time code for a sign-in link',
    returns: linkSchema,
    status: 201,
  })
  link(@Headers('authorization') authorization: string) {
    return this.signIns.link(authorization);
  }

  @Delete('workspace/sign-in')
  @Route({
    role: 'member',
    approver: true,
    summary: 'Sign out: revoke a token that came from a sign-in link',
  })
  end(@Headers('authorization') authorization: string) {
    return this.signIns.end(authorization);
  }

  @Get('sign-in')
  @Route({
    role: 'public',
    summary: 'List the OIDC providers for signing in',
    returns: pageSchema(providerSchema),
  })
  providers() {
    return this.signIns.providers();
  }

  @Post('sign-in')
  @Route({ role: 'public', summary: 'Exchange a sign-in code for a token', returns: tokenSchema })
  redeem(@Body({ schema: codeSchema }) { code }: z.output<typeof codeSchema>) {
    return this.signIns.redeem(code);
  }
}
