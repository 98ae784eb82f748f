import { markedSpelling } from './marker.ts';

/** A number that JavaScript would print differently from how it was sent: `1.0`, `2e-05`, a 64-bit id. */
export class ExactNumber {
  constructor(readonly spelling: string) {}

  toJSON(): string | number {
    return markedSpelling(this.spelling) ?? Number(this.spelling);
  }
}

export type Json = null | boolean | number | ExactNumber | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}
