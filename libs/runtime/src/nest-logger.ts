import type { LoggerService } from '@nestjs/common';
import { log } from './log.ts';

/** Sends Nest's warnings and errors to our log, and drops its account of starting up. */
export const nestLogger: LoggerService = {
  log: () => undefined,
  warn: (err: unknown) => log.warn({ err }, 'framework warning'),
  error: (err: unknown) => log.error({ err }, 'framework error'),
};
