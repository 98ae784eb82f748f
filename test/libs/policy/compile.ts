import { compileContext, compilePolicy, contextSchema, dryRun, policySchema } from '#policy';

export function contextOf(context = { capabilities: [{ tool_pattern: '*' }] }) {
  return compileContext(contextSchema.parse({ name: 'test', ...context }));
}

const anyTool = contextOf();

export const tryAt = (policy, stage, tool, args) =>
  dryRun({ context: anyTool, policy }, stage, { tool, args });

/** Rules are numbered from 1 in the order they are written. */
export function storedPolicyOf(policy) {
  const saved = policySchema.parse({ name: 'test', ...policy });
  return { ...saved, id: 1, version: 1, rules: saved.rules.map((rule, at) => ({ ...rule, id: at + 1 })) };
}

export function policyOf(policy) {
  return compilePolicy(storedPolicyOf(policy));
}
