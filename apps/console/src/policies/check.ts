import { useDebouncedValue } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { stringifyJson } from '#json';
import { useCan } from '../access/me.ts';
import { api, ApiError } from '../api/client.ts';
import { candidateOf, type Draft, type Rule } from './draft.ts';

const check = (draft: Draft) =>
  api('post', '/api/workspace/firewall/check', {
    body: { policy: candidateOf({ ...draft, name: 'draft' }) },
  });

/** Throws what saving the rule would, with paths that start at the rule. */
export async function checkRule(draft: Draft, rule: Rule): Promise<void> {
  try {
    await check({ ...draft, rules: [rule] });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const faults = error.faults.map((fault) => ({
      ...fault,
      path: fault.path.replace(/^.*?rules\[0\]\.?/, ''),
    }));
    throw new ApiError(error.status, error.message, faults);
  }
}

/** The warnings about a draft, by the places of their rules. */
export function useWarnings(draft: Draft) {
  const [settled] = useDebouncedValue(draft, 200);
  const key = useMemo(() => stringifyJson(settled), [settled]);
  const { data, error } = useQuery({
    queryKey: ['check', key],
    queryFn: () => check(settled),
    enabled: useCan()('developer'),
    gcTime: 0,
  });
  const current = settled.rules === draft.rules ? data?.warnings : undefined;
  return { warnings: Map.groupBy(current ?? [], ({ rule_index }) => rule_index), error };
}
