import { Refusal } from './codes.ts';

/** Endpoints turn the seconds into `Retry-After`. */
export function tooOften(what: string, seconds: number): Refusal {
  return new Refusal(
    'POLICY_VIOLATION_RATE_LIMIT_EXCEEDED',
    `${what} Wait ${seconds} s before you call again.`,
    {
      retry_after_seconds: seconds,
    },
  );
}

/** The seconds that a refusal asks its caller to wait, if it does. */
export function retryAfterOf({ details }: Pick<Refusal, 'details'>): number | undefined {
  const seconds = details['retry_after_seconds'];
  return typeof seconds === 'number' ? seconds : undefined;
}
