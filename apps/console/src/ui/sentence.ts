/** The API's message about a field, as a sentence for someone who is looking at that field. */
export function sentence(message: string): string {
  if (message.endsWith('received undefined')) return 'This is required.';
  const text = message
    .replace(/^Invalid input: expected (?:int|number)\b.*/, 'enter a number')
    .replace(/^Invalid input: /, '');
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${text.endsWith('.') ? '' : '.'}`;
}
