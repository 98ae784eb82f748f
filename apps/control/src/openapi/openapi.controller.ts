import { Controller, Get, type INestApplication } from '@nestjs/common';
import { z } from 'zod';
import { Route } from '../access/route.ts';

@Controller('api/openapi.json')
export class OpenApiController {
  #document?: Promise<object>;
  #app?: INestApplication;

  /** Nest cannot inject an application into itself. */
  describes(app: INestApplication): void {
    this.#app = app;
  }

  // Loaded and built when it is first asked for, which keeps it out of the time to start.
  @Get()
  @Route({ role: 'public', summary: 'This document', returns: z.looseObject({}) })
  get() {
    const app = this.#app;
    return app && (this.#document ??= import('./document.ts').then(({ describeApi }) => describeApi(app)));
  }
}
