import { Readable } from 'node:stream';
import { Controller, Get, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { statementSchema } from '#audit';
import type { Operator } from '#auth/operators';
import { Caller, Route } from '../access/route.ts';
import { evidenceSchema, EvidenceService } from './evidence.service.ts';
import { KeptPayloads, keptPayloadSchema } from './kept-payloads.ts';
import { TrailExport } from './trail-export.ts';

const JSON_LINES = 'application/jsonl';
const id = { schema: z.guid('must be the id of an event or of a call') };

@Controller('api/workspace/audit')
export class AuditController {
  constructor(
    private readonly trail: TrailExport,
    private readonly evidenceService: EvidenceService,
    private readonly payloads: KeptPayloads,
  ) {}

  @Get('export')
  @Route({
    role: 'developer',
    summary: 'Export the signed trail',
    returns: z.string(),
    mediaType: JSON_LINES,
  })
  export(@Caller() { workspace }: Operator, @Res() reply: FastifyReply) {
    void reply.type(JSON_LINES).send(Readable.from(this.trail.text(workspace), { objectMode: false }));
  }

  @Get('checkpoint')
  @Route({
    role: 'developer',
    summary: 'Get the newest checkpoint, to keep elsewhere',
    returns: statementSchema,
  })
  checkpoint(@Caller() { workspace }: Operator) {
    return this.evidenceService.newestStatement(workspace);
  }

  @Get('events/:id/evidence')
  @Route({ role: 'developer', summary: 'Get the signed rows that prove a call', returns: evidenceSchema })
  evidence(@Caller() { workspace }: Operator, @Param('id', id) eventId: string) {
    return this.evidenceService.evidence(workspace, eventId);
  }

  @Get('events/:id/payload')
  @Route({ role: 'admin', summary: 'Read a kept payload; the read is audited', returns: keptPayloadSchema })
  payload(@Caller() operator: Operator, @Param('id', id) eventId: string) {
    return this.payloads.read(operator, eventId);
  }
}
