import { ExactNumber, type JsonObject } from '#json';
import type { PresentSettings } from './schema.ts';

/** Whether nothing of a tool's may leave that `fields` and `redact` could not read. */
export function isGuarded(settings: PresentSettings | undefined): boolean {
  return settings?.fields !== undefined || settings?.redact !== undefined;
}

/** What may leave of a guarded tool's progress, since no path can clean its words. */
export function figuresOf(progress: JsonObject): JsonObject {
  const figures = Object.entries(progress).filter(
    ([key, value]) =>
      ['progress', 'total'].includes(key) && (typeof value === 'number' || value instanceof ExactNumber),
  );
  return Object.fromEntries(figures);
}
