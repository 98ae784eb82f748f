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

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** Such a time, or how long ago it was. */
export const timeOrAgeSchema = z
  .string()
  .describe('An RFC 3339 time, or an age such as `90s`, `10m`, `2h`, `7d` or `1w`')
  .transform((text, context) => {
    const [, count, unit = ''] = /^(\d{1,5})([smhdw])$/.exec(text) ?? [];
    if (count) return new Date(Math.max(0, Date.now() - Number(count) * (UNIT_MS[unit] ?? 0)));
    const { data } = timeSchema.safeParse(text);
    if (!data)
      context.addIssue('must be an RFC 3339 time, such as 2027-01-02T12:00:00Z, or an age such as 10m');
    return data ?? z.NEVER;
  });
