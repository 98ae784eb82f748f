import { Body, Controller, Get, Param, Post } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { AUTONOMY_LEVELS, policySchema, RULE_PRESETS } from '#policy';
import { Caller, pageSchema, Route } from '../access/route.ts';
import { idParamSchema, policyReplySchema } from '../policies/schemas.ts';
import { PresetsService } from './presets.service.ts';

const copySchema = z.strictObject({ name: z.enum(RULE_PRESETS.map(({ name }) => name)) });
const presetSchema = copySchema.extend({ description: z.string(), rules: policySchema.shape.rules });
const autonomySchema = z.strictObject({
  level: z.enum(Object.keys(AUTONOMY_LEVELS) as (keyof typeof AUTONOMY_LEVELS)[]),
});

@Controller('api/workspace/firewall')
export class PresetsController {
  constructor(private readonly presets: PresetsService) {}

  @Get('presets')
  @Route({ role: 'member', summary: 'List the presets and their rules', returns: pageSchema(presetSchema) })
  list() {
    return { items: RULE_PRESETS, next_cursor: null };
  }

  @Post('policies/:id/presets')
  @Route({
    role: 'developer',
    summary: "Insert a preset's rules before the policy's own rules",
    returns: policyReplySchema,
  })
  copy(
    @Caller() operator: Operator,
    @Param('id', { schema: idParamSchema }) id: number,
    @Body({ schema: copySchema }) body: z.output<typeof copySchema>,
  ) {
    return this.presets.copyInto(operator, id, body.name);
  }

  @Post('autonomy')
  @Route({
    role: 'developer',
    summary: 'Set the default policy from an autonomy level',
    returns: policyReplySchema,
  })
  setAutonomy(
    @Caller() operator: Operator,
    @Body({ schema: autonomySchema }) body: z.output<typeof autonomySchema>,
  ) {
    return this.presets.setAutonomy(operator, body.level);
  }
}
