import { Body, Controller, Post } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { nameSchema } from '#policy';
import { Caller, Route } from '../access/route.ts';
import { WorkspacesService } from './workspaces.service.ts';

const createSchema = z.strictObject({ name: nameSchema });
const createdSchema = z.object({ id: nameSchema, name: nameSchema, admin_token: z.string() });

@Controller('api/workspaces')
export class WorkspacesController {
  constructor(private readonly workspaces: WorkspacesService) {}

  @Post()
  @Route({
    role: 'first admin',
    summary: 'Create a workspace and its admin key',
    returns: createdSchema,
    status: 201,
  })
  create(@Caller() operator: Operator, @Body({ schema: createSchema }) body: z.output<typeof createSchema>) {
    return this.workspaces.create(operator, body.name);
  }
}
