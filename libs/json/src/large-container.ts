import { syntaxError } from './error.ts';
import { markedText, printMarked } from './marker.ts';
import type { Json, JsonObject } from './value.ts';

export type Container = Json[] | JsonObject;

// A key that is a list index moves to the front of its object.
const INDEX = /^(?:0|[1-9]\d{0,9})$/;

const printedForms = new WeakMap<object, string>();

/** What `stringifyJson` would give, for a large list or object that `parseJsonInSteps` made. */
export function printedForm(value: Json | undefined): string | undefined {
  return typeof value === 'object' && value !== null ? printedForms.get(value) : undefined;
}

/** A list or an object with too many members to parse at once, put together from batches of them. */
export class LargeContainer {
  readonly #value: Container;
  #printed: string | undefined;
  #lastIndex = -1;

  /** With `keepsText`, each batch is printed as it comes, so that printing the whole later costs next to nothing. */
  constructor(
    readonly isList: boolean,
    keepsText: boolean,
  ) {
    // A list that has held `null` stores references from the start, and need not be converted when it is long.
    this.#value = isList ? [null].slice(1) : {};
    this.#printed = keepsText ? '' : undefined;
  }

  add(batch: Container): void {
    const value = this.#value;
    const members = Array.isArray(batch) ? batch : Object.keys(batch);
    // A comma with no member on one side.
    if (members.length === 0) throw syntaxError();
    if (Array.isArray(value)) for (const item of members) value.push(item);
    else for (const key of members as string[]) this.#set(value, key, (batch as JsonObject)[key] ?? null);
    if (this.#printed !== undefined)
      this.#printed += (this.#printed && ',') + printMarked(() => JSON.stringify(batch).slice(1, -1));
  }

  finish(): Container {
    const value = this.#value;
    if (this.#printed === undefined) return value;
    const text = this.isList ? `[${this.#printed}]` : `{${this.#printed}}`;
    Object.defineProperty(value, 'toJSON', { value: () => markedText(text) ?? value });
    printedForms.set(value, text);
    // The text would not show a change.
    Object.freeze(value);
    return value;
  }

  #set(object: JsonObject, key: string, value: Json): void {
    if (this.#printed !== undefined && !this.#printsLast(object, key)) this.#printed = undefined;
    if (key !== '__proto__') object[key] = value;
    else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  }

  /** Whether printing the object with this key would only add to the text so far. */
  #printsLast(object: JsonObject, key: string): boolean {
    if (key === 'toJSON' || Object.hasOwn(object, key)) return false;
    const index = INDEX.test(key) ? Number(key) : Infinity;
    if (index < this.#lastIndex) return false;
    this.#lastIndex = index;
    return true;
  }
}
