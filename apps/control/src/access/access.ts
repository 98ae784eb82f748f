import {
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  SetMetadata,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { FastifyRequest } from 'fastify';
import { HealthController, ProblemException } from '#http';
import { Authenticator, hasRole, type Operator, type Role } from '#operator-auth';
import { Problem } from '#service';

const ROLE = 'callward:role';

type OperatorRequest = FastifyRequest & { operator?: Operator };

/** The least role that may use a route. A route without one is closed to everybody. */
export const Needs = (role: Role) => SetMetadata(ROLE, role);

/** The operator whom the guard let in. */
export const Caller = createParamDecorator(
  (_: unknown, context: ExecutionContext) => context.switchToHttp().getRequest<OperatorRequest>().operator,
);

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (context.getClass() === HealthController) return true;
    const request = context.switchToHttp().getRequest<OperatorRequest>();
    const operator = await this.authenticator.authenticate(request.headers.authorization);
    if (operator instanceof Problem) throw new ProblemException(operator);

    const role = this.reflector.get<Role | undefined>(ROLE, context.getHandler());
    if (!role) return false;
    if (!hasRole(operator, role))
      throw new ProblemException(new Problem('forbidden', `This needs the role ${role}.`));
    request.operator = operator;
    return true;
  }
}
