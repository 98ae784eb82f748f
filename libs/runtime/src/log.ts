import { destination, pino, stdTimeFunctions } from 'pino';
import { serviceScope } from './service-scope.ts';

// Libraries quote URLs in their errors.
const URL_CREDENTIALS = /:\/\/[^\s"/\\]+@/g;

/** JSON lines on stderr. Payloads and secrets never go here, and nothing is logged for each call. */
export const log = pino(
  {
    level: process.env['CALLWARD_LOG_LEVEL'] ?? 'info',
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    mixin: () => ({ service: serviceScope.getStore() }),
    hooks: { streamWrite: (line) => line.replace(URL_CREDENTIALS, '://[redacted]@') },
    // A driver's error can carry the query's parameters or the request: keep its words alone.
    serializers: { err: (error: unknown) => (error instanceof Error ? error.message : String(error)) },
  },
  // On a full disk, the lines are kept and written with a later one.
  destination({ dest: 2, sync: true }).on('error', () => {}),
);
