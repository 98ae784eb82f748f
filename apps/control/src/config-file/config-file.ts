import { resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { configDigest, loadConfig } from '#config';
import { Outbox } from '#outbox';
import { applyFile, type FileContent } from './apply.ts';

/** Throws a `ConfigError` for a bad file. */
export function readConfigFile(path: string | undefined): FileContent {
  return {
    ...loadConfig(path, ['contexts', 'policies', 'oidc', 'limits']),
    path: path === undefined ? null : resolve(path),
    digest: configDigest(path) ?? null,
  };
}

@Injectable()
export class ConfigFile {
  constructor(private readonly outbox: Outbox) {}

  /** Resolves once every gateway enforces the file's contexts and policies. */
  async apply(content: FileContent): Promise<void> {
    const problem = await this.outbox.write((change) => applyFile(change, content));
    if (problem) throw new Error(`Could not apply the config file: ${problem.detail}`);
  }
}
