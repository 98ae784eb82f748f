import type { PolicyInput, StoredPolicy } from '#policy';

/** The rules of a policy that is not saved go by their places in its list, from 1. */
export function numbered(policy: PolicyInput): StoredPolicy {
  return { ...policy, id: 0, version: 0, rules: policy.rules.map((rule, at) => ({ ...rule, id: at + 1 })) };
}
