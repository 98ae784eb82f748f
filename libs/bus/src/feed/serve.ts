import type { DynamicModule, INestMicroservice } from '@nestjs/common';
import { nestLogger } from '#runtime';
import { Bus } from '../bus.ts';
import type { Feed } from './feeds.ts';

/** Runs a module, which must provide the `Bus`, as a Nest microservice on a feed. */
export async function serveFeed(feed: Feed, module: DynamicModule): Promise<INestMicroservice> {
  // Loaded here, since most users of this library need none of it.
  const [{ NestFactory }, { throwError }, { JetStreamServer }] = await Promise.all([
    import('@nestjs/core'),
    import('rxjs'),
    import('./jetstream-server.ts'),
  ]);
  const app = await NestFactory.createMicroservice(module, {
    inject: [Bus],
    useFactory: (bus: Bus) => ({ strategy: new JetStreamServer(bus, feed) }),
    logger: nestLogger,
    abortOnError: false,
  });
  // Nest would log every failure and hide its cause. The transport logs a run of them once.
  app.useGlobalFilters({ catch: (error: unknown) => throwError(() => error) });
  await app.listen();
  return app;
}
