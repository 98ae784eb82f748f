import { createHttpApp, listen } from '#http';
import type { StartService } from '#service';
import { GatewayModule } from './gateway.module.ts';
import { GatewaySettings } from './settings.ts';

export const start: StartService = async (options) => {
  const settings = new GatewaySettings(options.configFile, options.payloadPublicKey);
  const app = await createHttpApp(
    GatewayModule.forRoot(settings, options.natsUrl),
    settings.limits.request_bytes,
  );
  // Each door reads its own bytes, since a number must keep the spelling that was signed.
  app
    .getHttpAdapter()
    .getInstance()
    .addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  return listen(app, options, 8089);
};
