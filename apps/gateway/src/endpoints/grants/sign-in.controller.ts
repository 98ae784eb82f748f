import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AuthorizationResponseError } from 'oauth4webapi';
import { log } from '#runtime';
import { TokenError } from '../../connectors/credentials/oauth/token-request.ts';
import { Grants } from '../../connectors/grants/grants.ts';
import { clientMetadata } from './oauth-client.ts';
import { sendPage, SignInError } from './pages.ts';
import { type Answer, SignIns, STEP_SECONDS } from './sign-ins.ts';

/** The pages that a person's browser opens. */
@Controller('v1/grants')
export class SignInController {
  constructor(
    private readonly signIns: SignIns,
    private readonly grants: Grants,
  ) {}

  @Get(':connector/sign-in')
  open(@Param('connector') connector: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.#answer(request, reply, (query) => this.signIns.open(connector, query));
  }

  @Get('signed-in')
  identify(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.#answer(request, reply, (query, cookie) => this.signIns.identify(query, cookie));
  }

  @Post('consent')
  consent(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.#answer(request, reply, (query, cookie) => this.signIns.consent(query, cookie));
  }

  @Get(':connector/callback')
  finish(@Param('connector') connector: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.#answer(request, reply, (query, cookie) => this.signIns.finish(connector, query, cookie));
  }

  @Get(':connector/client.json')
  client(@Param('connector') connector: string) {
    const routes = `${this.grants.url}/${encodeURIComponent(connector)}`;
    return { client_id: `${routes}/client.json`, ...clientMetadata(routes) };
  }

  async #answer(
    { url, headers }: FastifyRequest,
    reply: FastifyReply,
    step: (query: URLSearchParams, cookie: string) => Promise<Answer>,
  ): Promise<void> {
    // With the prefix, no other host of the same domain can plant the cookie.
    const [name, scope] = this.grants.url.startsWith('https:')
      ? ['__Host-callward_sign_in', 'Path=/; Secure']
      : ['callward_sign_in', 'Path=/v1/grants'];
    const sent = new RegExp(`(?:^|; *)${name}=([\\w.-]+)`).exec(headers.cookie ?? '')?.[1] ?? '';
    reply.header('cache-control', 'no-store').header('referrer-policy', 'no-referrer');
    try {
      const answer = await step(new URL(url, 'http://gateway').searchParams, sent);
      const { cookie = '' } = answer;
      reply.header(
        'set-cookie',
        `${name}=${cookie}; ${scope}; Max-Age=${cookie ? STEP_SECONDS : 0}; HttpOnly; SameSite=Lax`,
      );
      if ('page' in answer) sendPage(reply, 200, answer.page);
      else reply.redirect(answer.redirect, 303);
    } catch (error) {
      const { status, message } = explain(error);
      sendPage(reply, status, { title: 'Not signed in', paragraphs: [message] });
    }
  }
}

function explain(error: unknown): SignInError {
  if (error instanceof SignInError) return error;
  if (error instanceof AuthorizationResponseError)
    return new SignInError(403, 'Access was not granted. Open the sign-in link to try again.');
  if (error instanceof TokenError) return new SignInError(502, `The connector ${error.message}.`);
  // The error's cause may hold a response with tokens in it.
  const { message, error: code } = error as Error & { error?: string };
  log.warn({ reason: message, code }, 'a sign-in failed');
  return new SignInError(
    502,
    "The sign-in failed, and the gateway's log says why. Open the link to try again.",
  );
}
