import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { type MicroserviceOptions, Transport } from '@nestjs/microservices';
import { connectionOptions } from '#bus';
import { loadConfig } from '#config';
import { Authenticator } from '#operator-auth';
import { OutboxModule } from '#outbox';
import { nestLogger, type StartService } from '#service';
import { SessionsController } from './sessions/sessions.controller.ts';
import { SessionsService } from './sessions/sessions.service.ts';
import { TokenIssuer } from './tokens/token-issuer.ts';
import { TokenSigner } from './tokens/token-signer.ts';

@Module({
  controllers: [SessionsController],
  providers: [SessionsService, TokenIssuer, TokenSigner],
})
class SessionsModule {}

export const start: StartService = async (options) => {
  const { oidc } = loadConfig(options.configFile, ['oidc']);
  const app = await NestFactory.createMicroservice<MicroserviceOptions>(
    {
      module: SessionsModule,
      imports: [OutboxModule.forRoot(options)],
      providers: [Authenticator.provider(oidc)],
    },
    {
      transport: Transport.NATS,
      options: {
        ...connectionOptions(options.natsUrl),
        waitOnFirstConnect: true,
        queue: 'sessions',
        gracefulShutdown: true,
        gracePeriod: 5000,
      },
      logger: nestLogger,
      abortOnError: false,
    },
  );
  await app.listen();
  return { stop: () => app.close() };
};
