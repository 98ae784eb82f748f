import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from '#json';
import {
  argumentNamesSchema,
  centsSchema,
  contextSchema,
  cwdSchema,
  decidesCall,
  destinationSchema,
  isStricter,
  labelsSchema,
  nameSchema,
  policySchema,
  RULE_VERDICTS,
  STAGES,
  taskSchema,
} from '#policy';

const object = z.custom<JsonObject>(isJsonObject, 'must be a mapping of keys to values');
const json = z.custom<Json>();
const tool = z.string().min(1);
const rule = z.union([z.string(), z.int()], { error: "must be a rule's label or number" });

const VERDICTS = RULE_VERDICTS.filter(decidesCall).sort((a, b) => (isStricter(a, b) ? 1 : -1));

const factsSchema = z
  .strictObject({
    rule: rule.nullable(),
    flags: z.array(rule),
    matches: z.array(rule),
    stage: z.enum(STAGES),
    reason: z.string(),
    capability: z.string(),
    args: object,
    result: json,
    labels: z.array(z.string()),
    unknown_targets: z.array(z.string()),
    unresolved: z.array(z.string()),
    cap: object,
    max_response_size: z.int(),
    rate_limits: z.array(object),
  })
  .partial();

const anyCall = z.strictObject({
  tool: tool.optional(),
  args: object.default({}),
  skill: z.string().optional(),
  destination: destinationSchema.optional(),
  cwd: cwdSchema.optional(),
  cost_cents: centsSchema.optional(),
  addresses: z.record(z.string(), z.array(z.string())).optional(),
  input_schema: object.optional(),
  destination_args: argumentNamesSchema.optional(),
  destinations: z.array(destinationSchema).optional(),
  is: z.union([z.int().min(1000).max(9999), z.enum(VERDICTS)], {
    error: `must be an error code, or one of ${VERDICTS.join(', ')}`,
  }),
  has: factsSchema.default({}),
});

const loneCall = anyCall
  .extend({
    result: json.optional(),
    stage: z.enum(STAGES).optional(),
    governed: z.boolean().optional(),
    spend_cents: centsSchema.optional(),
  })
  .refine((call) => call.stage !== undefined || (call.governed ?? call.spend_cents) === undefined, {
    path: ['stage'],
    error: 'is required with governed or spend_cents',
  });

const chainedCall = anyCall.extend({
  times: z.int().min(1).max(10_000).default(1),
  after_seconds: z.number().min(0).default(0),
  approved: z.boolean().default(false),
  remember: z.boolean().default(false),
  result: json.optional(),
});

const named = { name: nameSchema.default('test') };
const nameOr = <Inline extends z.ZodType>(inline: Inline) =>
  z.union([nameSchema, inline], { error: 'must be a name from the config, or written out' }).optional();

const caseSchema = z
  .strictObject({
    name: z.string().min(1),
    context: nameOr(contextSchema.extend(named)),
    policy: nameOr(policySchema.extend(named)),
    tool: tool.optional(),
    task: taskSchema.optional(),
    session_has: labelsSchema.optional(),
    calls: z.array(loneCall).min(1).optional(),
    chain: z.array(chainedCall).min(1).optional(),
  })
  .superRefine((each, context) => {
    if (!each.calls && !each.chain) context.addIssue({ code: 'custom', message: 'needs "calls" or "chain"' });
    for (const list of ['calls', 'chain'] as const) {
      for (const [at, call] of each[list]?.entries() ?? []) {
        if (call.tool ?? each.tool) continue;
        context.addIssue({
          code: 'custom',
          path: [list, at, 'tool'],
          message: 'is required, here or on the case',
        });
      }
    }
  });

export const testFileSchema = z.strictObject({
  config: z.string().min(1).optional(),
  workspace: nameSchema.default('default'),
  cases: z.array(caseSchema).min(1),
});

export type TestFile = z.output<typeof testFileSchema>;
export type TestCase = z.output<typeof caseSchema>;
export type TestCall = z.output<typeof anyCall>;
export type LoneCall = z.output<typeof loneCall>;
