import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { Authenticator, hasRole } from '#auth/operators';
import { Problem } from '#runtime';
import { HealthController, ProblemException } from '#runtime/http';
import { type OperatorRequest, ROUTE, type RouteFacts } from './route.ts';

@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly authenticator: Authenticator,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { role, approver } = this.reflector.get<RouteFacts | undefined>(ROUTE, context.getHandler()) ?? {};
    if (role === 'public' || context.getClass() === HealthController) return true;
    const request = context.switchToHttp().getRequest<OperatorRequest>();
    const operator = await this.authenticator.authenticate(request.headers.authorization);
    if (operator instanceof Problem) throw new ProblemException(operator);

    if (!role) return false;
    if (!hasRole(operator, role) && !(approver && operator.role === 'approver'))
      throw new ProblemException(new Problem('forbidden', `This needs the role ${role}.`));
    request.operator = operator;
    return true;
  }
}
