import { isJsonObject, type Json, type JsonObject } from '#json';

const NOTHING: JsonObject = Object.freeze({});

export function objectIn(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : NOTHING;
}

export function objectsIn(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

export function textIn(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

export function countIn(value: Json | undefined): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** Clients write `null` for what they leave out. */
export function isSet(value: Json | undefined): boolean {
  return value !== undefined && value !== null;
}
