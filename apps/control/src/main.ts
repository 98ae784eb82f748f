import { DataSource } from 'typeorm';
import { createHttpApp, listen } from '#http';
import { OutboxModule } from '#outbox';
import type { StartService } from '#service';
import { ConfigFile, readConfigFile } from './config-file/config-file.ts';
import { ControlModule } from './control.module.ts';
import { useExactJson } from './exact-json.ts';
import { setFirstAdminKey } from './keys/first-admin-key.ts';

const BODY_LIMIT = 4 * 2 ** 20;

export const start: StartService = async (options) => {
  const content = readConfigFile(options.configFile);
  const app = await createHttpApp(
    { module: ControlModule, imports: [OutboxModule.forRoot(options)] },
    BODY_LIMIT,
  );
  useExactJson(app.getHttpAdapter().getInstance());
  const configFile = app.get(ConfigFile);
  await setFirstAdminKey(app.get(DataSource), options.adminToken);
  await configFile.apply(content);
  return {
    ...(await listen(app, options, 8090)),
    reload: async () => configFile.apply(readConfigFile(options.configFile)),
  };
};
