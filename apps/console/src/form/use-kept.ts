import { use, useState } from 'react';
import { parseJson, stringifyJson } from '#json';
import { credential } from '../access/credential.ts';
import { Me } from '../access/me.ts';

const PREFIX = 'callward.unsaved.';

export const hasUnsavedWork = () => Object.keys(sessionStorage).some((key) => key.startsWith(PREFIX));

// Closing the tab is the one thing that loses it. When the sign-in ends, the page must load again unasked.
addEventListener('beforeunload', (event) => credential.get() && hasUnsavedWork() && event.preventDefault());

/** State that outlives its page, a reload and the end of a sign-in. `name` must not change; without it, nothing is kept. */
export function useKept<Value>(name?: string) {
  const { workspace } = use(Me);
  const key = name && `${PREFIX}${workspace}.${name}`;
  const [value, setValue] = useState(() => {
    const text = key && sessionStorage.getItem(key);
    return text ? (parseJson(text, Infinity) as Value) : undefined;
  });
  function keep(next: Value | undefined) {
    setValue(next);
    if (!key) return;
    sessionStorage.removeItem(key);
    try {
      if (next !== undefined) sessionStorage.setItem(key, stringifyJson(next));
    } catch {
      // Past the browser's quota, it lasts as long as the page, which asks before it is left.
      sessionStorage.setItem(key, '');
    }
  }
  return [value, keep] as const;
}
