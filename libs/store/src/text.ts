import { z } from 'zod';

/** A short string that a `text` column holds unchanged. */
export const textSchema = z
  .string()
  .min(1)
  .max(256)
  .refine(
    (text) => text.isWellFormed() && !text.includes('\0'),
    'must not hold NUL or half a surrogate pair',
  );

/** An RFC 3339 time that a `timestamptz` column takes. */
export const timeSchema = z.iso
  .datetime({ offset: true, error: 'must be an RFC 3339 time, such as 2027-01-02T12:00:00Z' })
  .transform((time) => new Date(time));
