/** A secret as it is, JSON-escaped and URL-encoded. */
export function spellings(secret: string): string[] {
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
}
