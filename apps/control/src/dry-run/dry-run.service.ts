import { Injectable } from '@nestjs/common';
import type { Operator } from '#auth/operators';
import { numbered } from '#authoring';
import { compilePolicy, dryRun } from '#policy';
import { Problem } from '#runtime';
import { PoliciesService } from '../policies/policies.service.ts';
import type { PolicyRequests } from '../policies/schemas.ts';

@Injectable()
export class DryRunService {
  constructor(private readonly policies: PoliciesService) {}

  async run(operator: Operator, { policy_id = 0, policy: candidate, ...call }: PolicyRequests['dryRun']) {
    const policy = candidate ? numbered(candidate) : await this.policies.get(operator, policy_id);
    if (policy instanceof Problem) return policy;
    const { verdict, rule, reason = 'no rule matched', flags, args } = dryRun(compilePolicy(policy), call);
    return { verdict, rule: rule ? named(rule) : null, reason, flags: flags.map(named), args };
  }
}

const named = ({ id, label }: { id: number; label?: string }) => ({ id, label: label ?? null });
