import { join } from 'node:path';
import { readIfPresent, writePrivate } from './data-dir.ts';

/** How `setup` wants the stack of a data folder started. */
export interface StartSettings {
  configFile: string;
  port: number;
  controlPort: number;
  /** The whole environment. That of a hook is the agent's, and a project's settings can change it. */
  env: Record<string, string>;
}

export const startSettingsFile = (dataDir: string) => join(dataDir, 'start.json');

export function readStartSettings(dataDir: string): StartSettings | undefined {
  const text = readIfPresent(startSettingsFile(dataDir));
  return text === undefined ? undefined : (JSON.parse(text) as StartSettings);
}

export function writeStartSettings(dataDir: string, settings: StartSettings): void {
  writePrivate(startSettingsFile(dataDir), JSON.stringify(settings, null, 2));
}
