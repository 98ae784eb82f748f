/** Never quotes the text, unlike the native parser's errors, so it is safe to log and to send. */
export class JsonError extends Error {
  constructor(
    readonly kind: 'syntax' | 'depth',
    message: string,
  ) {
    super(message);
  }
}

export const syntaxError = () => new JsonError('syntax', 'not valid JSON');
