import { Text } from '@mantine/core';
import { useGet } from '../api/hooks.ts';
import { Notice } from '../ui/notice.tsx';
import { type Draft, POLICIES } from './draft.ts';

const ALL = { query: { limit: 1000 } };

/** The names of the contexts that a policy applies to. Undefined until they are known. */
export function useContextsOf() {
  const contexts = useGet('/api/workspace/security-contexts', ALL).data?.items;
  return ({ name, is_default }: { name?: string; is_default: boolean }) =>
    contexts
      ?.filter(({ policy }) => (policy === undefined ? is_default : policy === name))
      .map((each) => each.name);
}

/** Where a policy is enforced, and what a change of the default would stop. */
export function Reach({ draft, base }: { draft: Draft; base: Draft }) {
  const contextsOf = useContextsOf();
  const contexts = contextsOf({ name: base.name, is_default: draft.is_default });
  const defaulting = contextsOf({ is_default: true })?.join(', ');
  return (
    <>
      {contexts?.length === 0 && (
        <Notice tone="wait">
          No context uses this policy, so none of its rules is enforced. Name it in a context
          {draft.is_default ? '.' : ', or make it the default.'}
        </Notice>
      )}
      {contexts?.[0] && <Text size="sm">Applies in these contexts: {contexts.join(', ')}.</Text>}
      {draft.is_default && !base.is_default && <ReplacedDefault by={base.name} />}
      {!draft.is_default && base.is_default && defaulting && (
        <Notice tone="wait">Once you save, no policy applies in these contexts: {defaulting}.</Notice>
      )}
    </>
  );
}

export function ReplacedDefault({ by }: { by: string }) {
  const old = useGet(POLICIES, ALL).data?.items.find(({ is_default }) => is_default);
  const contexts = useContextsOf()({ is_default: true })?.join(', ');
  if (!old || old.name === by) return null;
  return (
    <Notice tone="wait">
      “{old.name}” is the default now. Its rules will stop applying in every context that names no policy
      {contexts && `: ${contexts}`}.
    </Notice>
  );
}
