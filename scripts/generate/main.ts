// Rewrites every file that is derived from the source. With --check it names the stale ones instead, and fails.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { NATS_PERMISSIONS } from '#bus';
import { configJsonSchema } from '#config';
import { defineProgram } from '../../apps/cli/src/program.ts';
import { apiReference, consoleTypes, openApiDocument } from './api.ts';
import { cliReference } from './cli.ts';
import { configReference } from './config.ts';
import { errorReference } from './errors.ts';
import { eventReference } from './events.ts';

const MARK = '<!-- `npm run generate` writes the rest of this page. -->\n';

/** A page keeps its own introduction, up to the mark. */
function page(file: string, reference: string): string {
  const [introduction, rest] = readFileSync(file, 'utf8').split(MARK);
  if (rest === undefined) throw new Error(`${file} has lost the line ${MARK}`);
  return `${introduction}${MARK}\n${reference}\n`;
}

const formatted = (file: string, input: string) =>
  execFileSync('node_modules/.bin/oxfmt', ['--stdin-filepath', file], { input, encoding: 'utf8' });

const [config, api] = [configJsonSchema(), await openApiDocument()];

const contents = {
  'callward.schema.json': JSON.stringify(config, null, 2),
  'apps/console/src/api/openapi.d.ts': await consoleTypes(api),
  'deploy/helm/callward/files/nats-permissions.json': JSON.stringify(
    Object.fromEntries(NATS_PERMISSIONS),
    null,
    2,
  ),
  'docs/reference/api.md': apiReference(api),
  'docs/reference/cli.md': cliReference(defineProgram()),
  'docs/reference/config.md': configReference(config),
  'docs/reference/errors.md': errorReference(),
  'docs/reference/events.md': eventReference(),
};

for (const [file, content] of Object.entries(contents)) {
  const text = file.endsWith('.md') ? page(file, content) : formatted(file, content);
  if (text === readFileSync(file, 'utf8')) continue;
  if (process.argv.includes('--check')) {
    console.log(`${file} is stale: run \`npm run generate\``);
    process.exitCode = 1;
  } else {
    writeFileSync(file, text);
    console.log(`wrote ${file}`);
  }
}
