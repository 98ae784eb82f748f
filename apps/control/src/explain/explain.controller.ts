import { Body, Controller, Post } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { explanationSchema } from '#authoring';
import { Caller, Route } from '../access/route.ts';
import { ExplainService } from './explain.service.ts';
import { type Explain, explainSchema } from './schemas.ts';

@Controller('api/workspace/firewall/explain')
export class ExplainController {
  constructor(private readonly explanations: ExplainService) {}

  @Post()
  @Route({
    role: 'developer',
    summary: 'Explain why a call was refused, and what would let it through',
    returns: explanationSchema,
  })
  explain(@Caller() operator: Operator, @Body({ schema: explainSchema }) body: Explain) {
    return this.explanations.explain(operator, body);
  }
}
