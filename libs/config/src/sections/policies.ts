import { z } from 'zod';
import { policySchemas } from '#policy';
import type { Limits } from './limits.ts';
import { workspaceSchema } from './workspace.ts';

export function policiesSchema(limits: Limits) {
  const { policySchema } = policySchemas({
    maxRules: limits.rules_per_policy,
    maxRegexBytes: limits.regex_bytes,
  });
  return z.array(policySchema.safeExtend({ workspace: workspaceSchema })).default([]);
}
