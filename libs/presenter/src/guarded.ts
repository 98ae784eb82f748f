import { ExactNumber, type JsonObject } from '#json';
import type { PresentSettings } from './schema.ts';

/** Whether nothing of a tool's may leave that `fields` and `redact` could not read. */
export function isGuarded(settings: PresentSettings | undefined): boolean {
  return settings?.fields !== undefined || settings?.redact !== undefined;
}

/** What may leave of a guarded tool's notification. No path can clean a log or the words of progress. */
export function guardedNotice(method: string, params: JsonObject): JsonObject | undefined {
  if (method === 'notifications/message') return undefined;
  if (method !== 'notifications/progress') return params;
  const figures = Object.entries(params).filter(
    ([key, value]) =>
      ['progressToken', 'progress', 'total'].includes(key) &&
      (typeof value === 'number' || value instanceof ExactNumber),
  );
  return Object.fromEntries(figures);
}
