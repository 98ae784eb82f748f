import { stringify } from 'yaml';
import { ExactNumber } from '#json';

/**
 * Agents chose some of these strings. In double quotes a terminal's escapes are YAML's too. With `forConfig`, no
 * `${` may expand.
 */
export function toYaml(value: unknown, { forConfig = false } = {}): string {
  const replacer = (_key: unknown, inner: unknown) => {
    if (inner instanceof ExactNumber)
      return /^-?\d+$/.test(inner.spelling) ? BigInt(inner.spelling) : Number(inner.spelling);
    return forConfig && typeof inner === 'string' ? inner.replaceAll('${', () => '$${') : inner;
  };
  return stringify(value, replacer, {
    defaultStringType: 'QUOTE_DOUBLE',
    defaultKeyType: 'PLAIN',
    doubleQuotedAsJSON: true,
    lineWidth: 0,
    aliasDuplicateObjects: false,
  });
}
