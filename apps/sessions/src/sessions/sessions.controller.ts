import { Controller } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { SESSION_REQUESTS } from '#events';
import type { RelayedRequest } from '#runtime';
import { listSessionsSchema } from '#store';
import { OperatorRequests } from '../operator-requests.ts';
import { addTaskSchema, openSessionSchema, sessionIdSchema } from './schemas.ts';
import { SessionsService } from './sessions.service.ts';

@Controller()
export class SessionsController {
  constructor(
    private readonly requests: OperatorRequests,
    private readonly sessions: SessionsService,
  ) {}

  @MessagePattern(SESSION_REQUESTS.open)
  open(request: RelayedRequest) {
    return this.requests.answer(request, openSessionSchema, (operator, body) =>
      this.sessions.open(operator, body),
    );
  }

  @MessagePattern(SESSION_REQUESTS.list)
  list(request: RelayedRequest) {
    return this.requests.answer(request, listSessionsSchema, (operator, query) =>
      this.sessions.list(operator, query),
    );
  }

  @MessagePattern(SESSION_REQUESTS.get)
  get(request: RelayedRequest) {
    return this.requests.answer(request, sessionIdSchema, (operator, { id }) =>
      this.sessions.get(operator, id),
    );
  }

  @MessagePattern(SESSION_REQUESTS.task)
  addTask(request: RelayedRequest) {
    return this.requests.answer(request, addTaskSchema, (operator, { id, body }) =>
      this.sessions.addTask(operator, id, body.task),
    );
  }

  @MessagePattern(SESSION_REQUESTS.revoke)
  revoke(request: RelayedRequest) {
    return this.requests.answer(request, sessionIdSchema, (operator, { id }) =>
      this.sessions.revoke(operator, id),
    );
  }
}
