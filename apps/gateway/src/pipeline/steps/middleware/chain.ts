import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import type { Call, Middleware, Outcome } from '#middleware';

export type Chain = (call: Call, rest: () => Promise<Outcome>) => Promise<Outcome>;

/** Loads the user's modules and composes them, the first outermost. Without any there is no chain. */
export async function loadChain(files: readonly string[]): Promise<Chain | undefined> {
  if (files.length === 0) return undefined;
  const modules = await Promise.all(files.map(load));
  return modules.reduceRight<Chain>(
    (inner, middleware) => async (call, rest) => {
      let ran: Promise<Outcome> | undefined;
      // A second `next` gets the first one's outcome: a tool runs once.
      return middleware(call, () => (ran ??= inner(call, rest)));
    },
    (_, rest) => rest(),
  );
}

async function load(file: string): Promise<Middleware> {
  // Node keeps a module by its URL, so an edited file needs a new one.
  const module = (await import(`${pathToFileURL(file).href}?modified=${statSync(file).mtimeMs}`).catch(
    (error: Error) => {
      throw new Error(`The middleware ${file} cannot be loaded: ${error.message}`);
    },
  )) as { default?: unknown };
  if (typeof module.default === 'function') return module.default as Middleware;
  throw new Error(`The middleware ${file} must have a function (call, next) as its default export.`);
}
