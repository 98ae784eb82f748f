import { STATUS_CODES } from 'node:http';
import type { INestApplication } from '@nestjs/common';
import { DiscoveryService, MetadataScanner, ModulesContainer } from '@nestjs/core';
import {
  ApiBearerAuth,
  ApiExtension,
  ApiOperation,
  ApiResponse,
  DocumentBuilder,
  SwaggerModule,
} from '@nestjs/swagger';
import { z } from 'zod';
import { ROUTE, type RouteFacts } from '../access/route.ts';

const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z.array(z.object({ path: z.string(), message: z.string() })),
});

/** Every route of the application, with what its `Route` and its input schemas say. */
export function describeApi(app: INestApplication) {
  for (const { metatype } of new DiscoveryService(app.get(ModulesContainer)).getControllers()) {
    if (metatype) annotate(metatype.prototype as object);
  }
  const info = new DocumentBuilder()
    .setTitle('Callward operator API')
    .setDescription(
      '`x-role` is the least role that may use a route. `x-approver` marks those that an approver may use too.',
    )
    .setVersion('1')
    .addBearerAuth({ type: 'http', bearerFormat: 'API key or OIDC token' })
    .build();
  const document = SwaggerModule.createDocument(app, info, {
    standardSchemaConverter: (schema, { schemaType }) => ({
      schema: jsonSchema(schema as z.ZodType, schemaType),
    }),
  });
  const schemas = { ...document.components?.schemas, Problem: jsonSchema(problemSchema, 'output') };
  return { ...document, components: { ...document.components, schemas } };
}

function annotate(controller: object): void {
  for (const name of new MetadataScanner().getAllMethodNames(controller)) {
    const method = Object.getOwnPropertyDescriptor(controller, name) ?? {};
    const facts = Reflect.getMetadata(ROUTE, method.value as object) as RouteFacts | undefined;
    if (facts) for (const decorate of decoratorsFor(facts)) decorate(controller, name, method);
  }
}

function decoratorsFor({
  role,
  approver,
  summary,
  returns,
  status = 200,
  mediaType = 'application/json',
}: RouteFacts): MethodDecorator[] {
  const problem = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };
  const content = returns && { [mediaType]: { schema: jsonSchema(returns, 'output') } };
  return [
    ApiOperation({ summary }),
    ApiExtension('x-role', role),
    ...(approver ? [ApiExtension('x-approver', true)] : []),
    ApiResponse({ status, description: STATUS_CODES[status], content }),
    ApiResponse({ status: 'default', description: 'Why the request was not carried out', content: problem }),
    ...(role === 'public' ? [] : [ApiBearerAuth()]),
  ];
}

function jsonSchema(schema: z.ZodType, io: 'input' | 'output'): object {
  return z.toJSONSchema(schema, { io, target: 'openapi-3.0', unrepresentable: 'any' });
}
