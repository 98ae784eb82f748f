import { log } from '#runtime';
import { redirectReports } from '../failure.ts';
import type { ServiceName } from '../stack/services.ts';

/** From here on, what this process prints is a line of the log. Under `up`, a person reads why it could not start. */
export function logAs(service: ServiceName | undefined, supervised = false): void {
  if (service) log.setBindings({ service });
  if (!supervised) redirectReports({ notice: (line) => log.warn(line), failure: (text) => log.fatal(text) });
  process.removeAllListeners('warning').on('warning', (err) => log.warn({ err }, 'a warning from Node'));
  // Node would print every field of the error, and a driver's can hold a URL with its password.
  process.on('uncaughtException', (err: unknown) => {
    log.fatal({ err, stack: err instanceof Error ? err.stack : undefined }, 'crashed');
    process.exit(1);
  });
}
