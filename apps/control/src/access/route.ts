import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  SetMetadata,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { Operator, Rank } from '#auth/operators';

export const ROUTE = 'callward:route';

export interface RouteFacts {
  /** The least role that may use the route. `public` asks for no credential. */
  role: Rank | 'public';
  /** Whether the role `approver` may use it too. */
  approver?: true;
  summary: string;
  /** The body of a success. */
  returns?: z.ZodType;
  /** The status of a success. By default 200, or 204 where nothing is returned. */
  status?: number;
  /** Set if the body is not JSON. */
  mediaType?: string;
}

/**
 * Tells the guard and the OpenAPI document about a route. A route without it is closed to everybody.
 * Input is declared where it is taken: `@Body({ schema })`, `@Query({ schema })`, `@Param(name, { schema })`.
 */
export function Route(facts: RouteFacts) {
  const status = facts.status ?? (facts.returns ? 200 : 204);
  return applyDecorators(SetMetadata(ROUTE, { ...facts, status }), HttpCode(status));
}

export type OperatorRequest = FastifyRequest & { operator?: Operator };

/** The operator that the guard authenticated. */
export const Caller = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<OperatorRequest>().operator,
);

/** What every list returns. */
export function pageSchema(item: z.ZodType) {
  return z.object({ items: z.array(item), next_cursor: z.string().nullable() });
}
