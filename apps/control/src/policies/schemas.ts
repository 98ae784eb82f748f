import { z } from 'zod';
import type { Limits } from '#config';
import { isJsonObject } from '#json';
import {
  cwdSchema,
  DEFAULT_POLICY_LIMITS,
  labelsSchema,
  nameSchema,
  policySchemas,
  STAGES,
  taskSchema,
} from '#policy';
import { pageQuery, timeSchema } from '#store';

export const idSchema = z.int32().positive();
export const idParamSchema = z.string().regex(/^\d+$/, 'must be a number').transform(Number).pipe(idSchema);
export const listPoliciesSchema = z.strictObject(pageQuery(z.tuple([idParamSchema])));

/** The config file that owns an object. It is taken in a `PUT` so that what was read can be sent back. */
export const sourceFileSchema = z.string().nullable().describe('The config file that owns it, if one does');

function requestSchemas(limits: typeof DEFAULT_POLICY_LIMITS) {
  const { ruleSchema, policySchema } = policySchemas(limits);
  const { name, is_default, default_verdict, shadow_mode, approvers, known_targets, conversation } =
    policySchema.shape;
  const listedRule = ruleSchema.safeExtend({ id: idSchema.optional(), policy_id: idSchema.optional() });
  const candidate = policySchema.extend({ name: name.default('candidate') });
  const backtest = z.strictObject({
    policy: candidate,
    policy_id: idSchema
      .optional()
      .describe('The policy that it would replace: only the calls of its contexts count'),
    since: timeSchema.optional(),
    limit: z.int().min(1).optional().describe('Only the newest so many calls'),
  });
  return {
    check: z.strictObject({ policy: candidate }),
    backtest: backtest.extend({ limit: z.int().min(1).max(100_000).default(10_000) }),
    streamBacktest: backtest,
    createPolicy: policySchema,
    // Without their defaults: a field that is left out stays as it is.
    updatePolicy: z
      .strictObject({
        name,
        is_default: is_default.unwrap(),
        default_verdict: default_verdict.unwrap(),
        shadow_mode: shadow_mode.unwrap(),
        approvers: approvers.unwrap().nullable().describe('`null` removes it'),
        known_targets,
        conversation,
        rules: z.array(listedRule),
        version: z.int().describe('If it is given, the policy must still have this version'),
        source_file: sourceFileSchema,
      })
      .partial()
      .extend({ id: idSchema }),
    createRule: ruleSchema.safeExtend({ policy_id: idSchema }),
    updateRule: ruleSchema.safeExtend({ id: idSchema, policy_id: idSchema }),
    dryRun: z
      .strictObject({
        policy_id: idSchema.optional(),
        policy: candidate.optional(),
        context: nameSchema
          .optional()
          .describe('Its checks apply too, and its policy if the request gives none'),
        stage: z
          .enum(STAGES)
          .default('mcp')
          .describe('At `mcp` and `response`, the context and destinations are checked too'),
        tool_name: z.string().min(1).max(1024),
        args: z.unknown().refine(isJsonObject, 'expected an object').meta({ type: 'object' }).default({}),
        skill: z.string().max(128).optional(),
        cwd: cwdSchema.optional(),
        session_has: labelsSchema.optional().describe('The labels that the conversation already has'),
        task: taskSchema.optional().describe("The user's request, whose words are known targets"),
        destination: z.string().min(1).optional(),
      })
      .refine(({ policy_id, policy, context }) => (policy_id ? !policy : (policy ?? context) !== undefined), {
        path: ['policy_id'],
        error: 'give either policy_id or policy, or name a context',
      })
      .refine(({ stage, destination }) => !destination || (stage !== 'inbound' && stage !== 'result'), {
        path: ['destination'],
        error: 'is not checked at the stages inbound and result',
      }),
  };
}

/** The bodies that hold rules, under the default limits. Routes declare these. */
export const policyRequests = requestSchemas(DEFAULT_POLICY_LIMITS);

export type PolicyRequests = {
  [Name in keyof typeof policyRequests]: z.output<(typeof policyRequests)[Name]>;
};

/** Each of `policyRequests`, and what stands for it under the config file's limits. */
export function policyRequestsUnder(limits: Limits): Map<z.ZodType, z.ZodType> {
  const configured = requestSchemas({ maxRules: limits.rules_per_policy, maxRegexBytes: limits.regex_bytes });
  const names = Object.keys(configured) as (keyof PolicyRequests)[];
  return new Map(names.map((name) => [policyRequests[name], configured[name]]));
}

export const ruleReplySchema = policyRequests.updateRule;
export const policySummarySchema = z
  .object(policyRequests.updatePolicy.shape)
  .omit({ rules: true })
  .required()
  .extend(
    policyRequests.createPolicy.pick({ approvers: true, known_targets: true, conversation: true }).shape,
  );
export const policyReplySchema = policySummarySchema.extend({ rules: z.array(ruleReplySchema) });
