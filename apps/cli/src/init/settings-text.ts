import { readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../failure.ts';

export type Path = readonly (string | number)[];
export type Range = readonly [start: number, end: number];

/** A client's settings file as it was typed. Each edit returns a new one, with every other character in place. */
export interface SettingsText {
  readonly text: string;
  get(path: Path): unknown;
  /** In the file's order. A name may be there twice. */
  members(path: Path): [name: string, value: unknown][];
  /** A value as it is written, for `setSource`. */
  source(path: Path): string | undefined;
  set(path: Path, value: unknown): SettingsText;
  setSource(path: Path, source: string): SettingsText;
  remove(path: Path): SettingsText;
}

export const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const lineEndOf = (text: string) => /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';

export const splice = (text: string, [start, end]: Range, put = '') =>
  text.slice(0, start) + put + text.slice(end);

const lineStart = (text: string, at: number) =>
  Math.max(text.lastIndexOf('\n', at - 1), text.lastIndexOf('\r', at - 1)) + 1;

export const indentAt = (text: string, at: number) =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';

/** Removes a range, and its line too if nothing else is on it. */
export function cut(text: string, [start, end]: Range): string {
  const from = lineStart(text, start);
  const rest = /^[ \t]*(\r\n|\r|\n|$)/.exec(text.slice(end))?.[0];
  const isAlone = rest !== undefined && text.slice(from, start).trim() === '';
  return splice(text, isAlone ? [from, end + rest.length] : [start, end]);
}

/** The place alone: the text there may be a secret. */
export function syntaxError(file: string, text: string, offset: number, fault: string): UsageError {
  const before = text.slice(0, offset).split(/\r\n|\r|\n/);
  return new UsageError(`${file}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}: ${fault}`);
}

/** A byte order mark stays in the text. */
export function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    throw new UsageError(`cannot read ${file}: ${messageOf(error)}`);
  }
}

/** For a parser, with every other character at its offset. */
export const withoutByteOrderMark = (text: string) => text.replace(/^\uFEFF/, ' ');
