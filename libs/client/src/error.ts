/** Callward refused a request, or a tool answered with a JSON-RPC error. Switch on `code`. */
export class CallwardError extends Error {
  override readonly name = 'CallwardError';

  constructor(
    message: string,
    /** Callward's error code; a JSON-RPC code, which is negative; or else the HTTP status. */
    readonly code: number,
    readonly details: Readonly<Record<string, unknown>> = {},
  ) {
    super(message);
  }
}
