/** As many members as fit in about `bytes`, with commas between them. */
export function members(bytes: number, member: (n: number) => string): string {
  const all: string[] = [];
  for (let length = 0; length < bytes;) length += (all[all.push(member(all.length)) - 1]?.length ?? 0) + 1;
  return all.join(',');
}

const listOf = (member: (n: number) => string) => (bytes: number) => `[${members(bytes, member)}]`;
const textOf = (words: string) => (bytes: number) => `"${words.repeat(bytes / words.length)}"`;

/** The JSON values that cost the most for their size, each as a text of about so many bytes. */
export const COSTLY_JSON = {
  '0.0': listOf(() => '0.0'),
  '0.5': listOf(() => '0.5'),
  'distinct exact numbers': listOf((n) => `${n}.0`),
  'small strings': listOf((n) => `"${(n % 1296).toString(36)}"`),
  'empty objects': listOf(() => '{}'),
  'deep lists': listOf(() => `${'['.repeat(50)}${']'.repeat(50)}`),
  keys: (bytes: number) => `{${members(bytes, (n) => `"k${n.toString(36)}":0`)}}`,
  escapes: textOf('\\"'),
  backslashes: listOf(() => '"\\\\"'),
  prose: textOf('The quick brown fox jumps over the lazy dog. '),
  rows: listOf((n) => `{"id":${n},"ssn":"219-09-9999","mail":"user${n}@example.org"}`),
  addresses: textOf('mira@example.org '),
};

export type JsonShape = keyof typeof COSTLY_JSON;
