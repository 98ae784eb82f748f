import type { DynamicModule } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Authenticator } from '#auth/operators';
import type { ServiceOptions, StartService } from '#runtime';
import { createHttpApp, listen } from '#runtime/http';
import { OutboxModule } from '#store';
import { AuditModule } from './audit/audit.module.ts';
import { ConfigFile, readConfigFile, settingsIn } from './config-file/config-file.ts';
import { serveConsole } from './console/serve-console.ts';
import { ControlModule } from './control.module.ts';
import { useExactJson } from './exact-json.ts';
import { setFirstAdminKey } from './keys/first-admin-key.ts';
import { OpenApiController } from './openapi/openapi.controller.ts';
import { ControlSettings } from './settings.ts';

export function rootModule(
  options: ServiceOptions,
  content: ReturnType<typeof readConfigFile>,
): DynamicModule {
  return {
    module: ControlModule,
    global: true,
    imports: [OutboxModule.forRoot(options), AuditModule.forRoot(options)],
    providers: [
      Authenticator.provider(content.oidc),
      { provide: ControlSettings, useValue: settingsIn(content) },
    ],
    exports: [Authenticator, ControlSettings],
  };
}

export const start: StartService = async (options) => {
  const content = readConfigFile(options);
  const app = await createHttpApp(rootModule(options, content), content.limits.request_bytes);
  useExactJson(app.getHttpAdapter().getInstance());
  await serveConsole(app.getHttpAdapter().getInstance(), app.get(Authenticator));
  app.get(OpenApiController).describes(app);
  const configFile = app.get(ConfigFile);
  await setFirstAdminKey(app.get(DataSource), options.adminToken);
  await configFile.apply(content);
  return {
    ...(await listen(app, options, 8090)),
    reload: async () => configFile.apply(readConfigFile(options)),
  };
};
