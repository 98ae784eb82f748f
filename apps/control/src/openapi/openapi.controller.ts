import { Controller, Get, type INestApplication } from '@nestjs/common';
import { z } from 'zod';
import { Route } from '../access/route.ts';

// Loaded when the document is first asked for, which keeps it out of the time to start.
async function buildDocument(app: INestApplication): Promise<object> {
  const { describeApi } = await import('./document.ts');
  return describeApi(app);
}

@Controller('api/openapi.json')
export class OpenApiController {
  #document?: Promise<object>;
  #app?: INestApplication;

  /** Nest cannot inject an application into itself. */
  describes(app: INestApplication): void {
    this.#app = app;
  }

  @Get()
  @Route({ role: 'public', summary: 'Get this OpenAPI document', returns: z.looseObject({}) })
  get() {
    return this.#app && (this.#document ??= buildDocument(this.#app));
  }
}
