import { resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Authenticator } from '#auth/operators';
import { configDigest, loadActionTargets, loadConfig, loadTools } from '#config';
import { installationOf } from '#config/installation';
import type { ServiceOptions } from '#runtime';
import { Outbox } from '#store';
import { ControlSettings } from '../settings.ts';
import { applyFile, type FileContent } from './apply.ts';

/** Throws a `ConfigError` for a bad file. */
export function readConfigFile(options: Partial<ServiceOptions>): FileContent & ControlSettings {
  const path = options.configFile;
  return {
    ...loadConfig(path, ['contexts', 'policies', 'oidc', 'limits']),
    actionTargets: loadActionTargets(path),
    tools: { ...loadTools(path), installation: installationOf(options) },
    path: path === undefined ? null : resolve(path),
    digest: configDigest(path) ?? null,
  };
}

export function settingsIn({ limits, actionTargets, tools }: ControlSettings): ControlSettings {
  return { limits, actionTargets, tools };
}

@Injectable()
export class ConfigFile {
  constructor(
    private readonly outbox: Outbox,
    private readonly settings: ControlSettings,
    private readonly authenticator: Authenticator,
  ) {}

  /** Resolves once every gateway enforces the file's contexts and policies. */
  async apply(content: ReturnType<typeof readConfigFile>): Promise<void> {
    const problem = await this.outbox.write((change) => applyFile(change, content));
    if (problem) throw new Error(`Could not apply the config file: ${problem.detail}`);
    Object.assign(this.settings, settingsIn(content));
    this.authenticator.trust(content.oidc);
  }
}
