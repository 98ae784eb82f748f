const WORD = /[A-Z][a-z]{2,}|[a-z]{3,}/g;
const PRONOUNCEABLE = /^(?!.*[^aeiouy]{4}).*[aeiouy]/i;

/** Tells a generated key from a name, path or phrase: it changes often between cases or digits, and holds few words. */
export function isRandom(whole: string): boolean {
  const text = whole.slice(0, 256);
  const changes = text.match(/\d[A-Za-z]|[a-z][A-Z]/g)?.length ?? 0;
  if (changes < Math.max(2, text.length / 20)) return false;
  if (!/[A-Z]/.test(text) || !/[a-z]/.test(text)) return true;
  const words = text.match(WORD)?.filter((word) => PRONOUNCEABLE.test(word)) ?? [];
  return words.join('').length < text.length * 0.55;
}

/** What a manual prints in a key's place: `xxxxxxxxxxxx`, `your-key-here`. */
export function isPlaceholder(text: string): boolean {
  return /x{12}|X{12}|(?:^|[_-])(?:your|YOUR)[_-]|[_-](?:here|HERE)$/.test(text);
}
