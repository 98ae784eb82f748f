import { Code } from '@mantine/core';
import { diffWordsWithSpace } from 'diff';
import { useMemo } from 'react';
import { stringifyJson } from '#json';
import { spelledOut } from '../ui/spelled-out.ts';

/** Comparing takes quadratic time, so past this many changed words the whole value is marked. */
const MAX_EDITS = 500;

const textOf = (value: unknown) =>
  value === undefined ? '' : spelledOut(stringifyJson(value, undefined, 2));

/** A value, with a mark on the words that `other` lacks. */
export function MarkedJson({
  value,
  other,
  mark: Mark,
}: {
  value: unknown;
  other: unknown;
  mark: 'ins' | 'del';
}) {
  const parts = useMemo(() => {
    const text = textOf(value);
    const whole = [{ value: text, added: true, removed: false }];
    return diffWordsWithSpace(textOf(other), text, { maxEditLength: MAX_EDITS }) ?? whole;
  }, [value, other]);
  if (value === undefined) return 'absent';
  return (
    <Code block className="json" tabIndex={0}>
      {parts.map(({ value: words, added, removed }, at) =>
        added ? (
          <Mark key={at} data-tone={Mark === 'ins' ? 'good' : 'bad'}>
            {words}
          </Mark>
        ) : (
          !removed && words
        ),
      )}
    </Code>
  );
}
