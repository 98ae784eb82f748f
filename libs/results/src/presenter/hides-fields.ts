import { ExactNumber, type JsonObject } from '#json';
import type { PresentSettings } from './schema.ts';

/** Whether a tool has `fields` or `redact`. Its output is then withheld unless it is JSON that they can clean. */
export function hidesFields(settings: PresentSettings | undefined): boolean {
  return settings?.fields !== undefined || settings?.redact !== undefined;
}

/** The numbers of a progress notification, without its message, which `fields` and `redact` cannot clean. */
export function progressNumbers(progress: JsonObject): JsonObject {
  const figures = Object.entries(progress).filter(
    ([key, value]) =>
      ['progress', 'total'].includes(key) && (typeof value === 'number' || value instanceof ExactNumber),
  );
  return Object.fromEntries(figures);
}
