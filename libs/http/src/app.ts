import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { nestLogger, type RunningService, type ServiceOptions } from '#service';

/** A Nest application on Fastify, with no body parser yet. */
export async function createHttpApp(
  module: DynamicModule,
  bodyLimit: number,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    bodyLimit,
    requestTimeout: 60_000,
    routerOptions: { maxParamLength: 256 },
  });
  const app = await NestFactory.create<NestFastifyApplication>(module, adapter, {
    logger: nestLogger,
    bodyParser: false,
    abortOnError: false,
  });
  adapter.getInstance().removeAllContentTypeParsers();
  return app;
}

export async function listen(
  app: NestFastifyApplication,
  { host, port }: ServiceOptions,
  usualPort: number,
): Promise<RunningService> {
  try {
    await app.listen(port ?? usualPort, host);
  } catch (error) {
    await app.close();
    throw error;
  }
  return { url: await app.getUrl(), stop: () => drain(app) };
}

/** Requests in flight are answered. Their connections, which would be kept alive, close as they fall idle. */
async function drain(app: NestFastifyApplication): Promise<void> {
  const closing = setInterval(() => app.getHttpServer().closeIdleConnections(), 20);
  await app.close().finally(() => clearInterval(closing));
}
