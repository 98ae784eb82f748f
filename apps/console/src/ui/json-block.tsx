import { Code } from '@mantine/core';
import { stringifyJson } from '#json';

const INVISIBLE = /[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;

/** Characters that hide or reorder text are spelled out, since people approve what they read here. */
export function JsonBlock({ value }: { value: unknown }) {
  const text = stringifyJson(value, undefined, 2).replace(
    INVISIBLE,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
  return (
    <Code block className="json" tabIndex={0}>
      {text}
    </Code>
  );
}
