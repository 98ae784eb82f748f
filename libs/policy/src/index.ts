export type { Call } from './call/call.ts';
export { argumentNamesSchema, contextSchema, type SecurityContext } from './context/schema.ts';
export {
  DEFAULT_POLICY_LIMITS,
  dryRunPolicySchema,
  type PolicyInput,
  type PolicyLimits,
  policySchema,
  policySchemas,
  type Rule,
  ruleSchema,
  type Stage,
  STAGES,
  type StoredPolicy,
} from './firewall/schema.ts';
export { compileGlob, globSchema } from './glob.ts';
export { nameSchema } from './name.ts';
