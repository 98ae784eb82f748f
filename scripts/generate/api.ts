import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { OpenAPIObject } from '@nestjs/swagger';
import openapiTS, { astToString } from 'openapi-typescript';
import { readConfigFile } from '../../apps/control/src/config-file/config-file.ts';
import { rootModule } from '../../apps/control/src/main.ts';
import { describeApi } from '../../apps/control/src/openapi/document.ts';
import { type Key, keysIn, type Schema } from './keys.ts';
import { blocks, code, codes, table } from './markdown.ts';

type Content = { content?: Record<string, { schema: Schema }> };

interface Operation {
  summary?: string;
  'x-role'?: string;
  parameters?: { name: string; in: string; required?: boolean }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

/** What `control` serves at /api/openapi.json. A preview builds no provider, so it needs no store. */
export async function openApiDocument(): Promise<OpenAPIObject> {
  const module = rootModule({ natsUrl: '', host: '' }, readConfigFile({}));
  return describeApi(
    await NestFactory.create(module, new FastifyAdapter(), { preview: true, logger: false }),
  );
}

export async function consoleTypes(document: OpenAPIObject): Promise<string> {
  const types = await openapiTS(JSON.stringify(document), { defaultNonNullable: false });
  return `// Generated from /api/openapi.json by \`npm run generate\`.\n${astToString(types)}`;
}

export function apiReference({ paths }: OpenAPIObject): string {
  const groups = new Map<string, string[][]>();
  for (const path of Object.keys(paths).sort()) {
    const base = ['/api/workspace/firewall', '/api/workspace', '/api'].find((each) =>
      path.startsWith(`${each}/`),
    );
    if (!base) continue;
    const rows = Object.entries(paths[path] as Record<string, Operation>).map(([method, operation]) =>
      routeRow(`${method.toUpperCase()} ${path.slice(base.length)}`, operation),
    );
    groups.set(base, [...(groups.get(base) ?? []), ...rows]);
  }
  const head = ['Route', 'Role', 'Does', 'Takes', 'Answers'];
  return blocks([...groups].flatMap(([base, rows]) => [`## Under ${code(base)}`, table(head, rows)]));
}

function routeRow(route: string, operation: Operation): string[] {
  const { summary = '', parameters = [], requestBody, responses } = operation;
  const query = parameters.filter((parameter) => parameter.in === 'query').map(({ name }) => name);
  const takes = [query.length > 0 ? `query ${codes(query)}` : '', shapeOf(requestBody)];
  const [status = '', answer] = Object.entries(responses)[0] ?? [];
  return [
    code(route),
    operation['x-role'] ?? '',
    summary,
    takes.filter(Boolean).join('; '),
    `${status} ${shapeOf(answer)}`.trim(),
  ];
}

function shapeOf({ content = {} }: Content = {}): string {
  const [mediaType, body] = Object.entries(content)[0] ?? [];
  if (!mediaType || !body) return '';
  if (mediaType !== 'application/json') return code(mediaType);
  const names = keysIn([body.schema]).keys.map(({ path, required }: Key) => (required ? path : `${path}?`));
  return names.length > 0 ? code(`{${names.join(', ')}}`) : '';
}
