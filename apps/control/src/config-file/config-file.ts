import { resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { configDigest, loadActionTargets, loadConfig } from '#config';
import { Outbox } from '#store';
import { ControlSettings } from '../settings.ts';
import { applyFile, type FileContent } from './apply.ts';

/** Throws a `ConfigError` for a bad file. */
export function readConfigFile(
  path: string | undefined,
): FileContent & Pick<ControlSettings, 'actionTargets'> {
  return {
    ...loadConfig(path, ['contexts', 'policies', 'oidc', 'limits']),
    actionTargets: loadActionTargets(path),
    path: path === undefined ? null : resolve(path),
    digest: configDigest(path) ?? null,
  };
}

@Injectable()
export class ConfigFile {
  constructor(
    private readonly outbox: Outbox,
    private readonly settings: ControlSettings,
  ) {}

  /** Resolves once every gateway enforces the file's contexts and policies. */
  async apply(content: ReturnType<typeof readConfigFile>): Promise<void> {
    const problem = await this.outbox.write((change) => applyFile(change, content));
    if (problem) throw new Error(`Could not apply the config file: ${problem.detail}`);
    this.settings.actionTargets = content.actionTargets;
  }
}
