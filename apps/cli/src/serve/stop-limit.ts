import { DEFAULT_DRAIN } from '#runtime';

/** For sending the last events, and closing connectors and stores. */
const CLOSING_MS = 6000;

/** How long a service may take to stop. */
export function stopLimitMs(drain = DEFAULT_DRAIN): number {
  return drain.delayMs + drain.timeoutMs + CLOSING_MS;
}
