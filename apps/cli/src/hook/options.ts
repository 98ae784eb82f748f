import type { HookClient } from './registrations.ts';

export interface HookOptions {
  client: HookClient;
  dataDir: string;
  context?: string;
}
