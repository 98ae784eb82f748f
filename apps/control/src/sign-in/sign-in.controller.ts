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
  @Route({ role: 'member', summary: 'Whose credential this is', returns: meSchema })
  me(@Caller() { name, workspace, role }: Operator) {
    return { name, workspace, role };
  }

  @Post('workspace/sign-in')
  @Route({ role: 'member', summary: 'Make the code of a sign-in link', returns: linkSchema, status: 201 })
  link(@Headers('authorization') authorization: string) {
    return this.signIns.link(authorization);
  }

  @Delete('workspace/sign-in')
  @Route({ role: 'member', summary: 'End this token, if a sign-in link gave it' })
  end(@Headers('authorization') authorization: string) {
    return this.signIns.end(authorization);
  }

  @Get('sign-in')
  @Route({ role: 'public', summary: 'List the issuers to sign in at', returns: pageSchema(providerSchema) })
  providers() {
    return this.signIns.providers();
  }

  @Post('sign-in')
  @Route({ role: 'public', summary: 'Trade the code of a sign-in link for a token', returns: tokenSchema })
  redeem(@Body({ schema: codeSchema }) { code }: z.output<typeof codeSchema>) {
    return this.signIns.redeem(code);
  }
}
