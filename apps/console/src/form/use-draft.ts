import { useState } from 'react';
import { type Clash, isSame, merge } from './merge.ts';
import { useKept } from './use-kept.ts';

/** Unsaved edits to `saved`, and the `base` that they began from. They are kept under `name`. */
export function useDraft<Value>(saved: Value, name?: string) {
  const [edited, keep] = useKept<{ draft: Value; base: Value }>(name);
  const [clashes, setClashes] = useState<Clash[]>([]);
  const { draft, base } = edited ?? { draft: saved, base: saved };
  const setDraft = (next: Value, from = base) =>
    keep(isSame(next, from) ? undefined : { draft: next, base: from });
  return {
    draft,
    base,
    clashes,
    isEdited: edited !== undefined,
    /** Somebody has changed it since the edits began. */
    isBehind: !isSame(base, saved),
    setDraft,
    discard: () => {
      keep(undefined);
      setClashes([]);
    },
    merge: (tidy = (value: Value) => value) => {
      const merged = merge(base, draft, saved);
      setDraft(tidy(merged.value), saved);
      setClashes(merged.clashes);
    },
  };
}
