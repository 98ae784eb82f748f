import { Body, Controller, Delete, Get, Headers, Param, Post, Query, UseInterceptors } from '@nestjs/common';
import { SESSION_REQUESTS } from '#events';
import { ProblemInterceptor, readJsonBody } from '#http';
import { JsonError } from '#json';
import { Problem } from '#service';
import { SessionsRelay } from './sessions-relay.ts';

const MAX_BODY_BYTES = 64 * 1024;
const MAX_BODY_DEPTH = 8;

@Controller('v1/seal/sessions')
@UseInterceptors(ProblemInterceptor)
export class SessionsController {
  constructor(private readonly relay: SessionsRelay) {}

  @Post()
  open(@Headers('authorization') authorization?: string, @Body() body?: Buffer) {
    const input = readInput(body);
    return input instanceof Problem ? input : this.relay.ask(SESSION_REQUESTS.open, { authorization, input });
  }

  @Get()
  list(@Query() input: unknown, @Headers('authorization') authorization?: string) {
    return this.relay.ask(SESSION_REQUESTS.list, { authorization, input });
  }

  @Get(':id')
  get(@Param() input: unknown, @Headers('authorization') authorization?: string) {
    return this.relay.ask(SESSION_REQUESTS.get, { authorization, input });
  }

  @Delete(':id')
  revoke(@Param() input: unknown, @Headers('authorization') authorization?: string) {
    return this.relay.ask(SESSION_REQUESTS.revoke, { authorization, input });
  }
}

function readInput(body: Buffer | undefined) {
  if (body && body.length > MAX_BODY_BYTES) {
    return new Problem('too_large', `The body is over ${MAX_BODY_BYTES} bytes.`);
  }
  const input = readJsonBody(body, MAX_BODY_DEPTH);
  return input instanceof JsonError ? new Problem('invalid', `The body is ${input.message}.`) : input;
}
