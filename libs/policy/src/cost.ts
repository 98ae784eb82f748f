import { z } from 'zod';
import { isNumber, nearestDouble } from './number.ts';

const MICROCENTS_PER_CENT = 1_000_000;

/** The largest amount whose microcents are still an exact integer, with room to add. */
const MAX_CENTS = 1_000_000_000;

/** An amount of money, however the number is spelled (`0.50`, `2e-05`). */
export const centsSchema = z.preprocess(
  (value) => (isNumber(value) ? nearestDouble(value) : value),
  z.number().min(0).max(MAX_CENTS),
);

/** Spend is added up in whole millionths of a cent, so it cannot drift. No price is rounded down to nothing. */
export function toMicrocents(cents: number): number {
  return cents > 0 ? Math.max(1, Math.round(cents * MICROCENTS_PER_CENT)) : 0;
}

export function toCents(microcents: number): number {
  return microcents / MICROCENTS_PER_CENT;
}
