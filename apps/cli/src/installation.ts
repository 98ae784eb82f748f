import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const require = createRequire(import.meta.url);
const manifest = require.resolve('callward/package.json');

export const { version } = require(manifest) as { version: string };
export const callwardBin = join(dirname(manifest), 'bin', 'callward.js');
export const configSchemaFile = join(dirname(manifest), 'callward.schema.json');
