import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';

/** Modules, by their paths from the config file's folder. */
export function middlewareSchema(folder = '.') {
  const file = z
    .string()
    .min(1)
    .transform((path) => resolve(folder, path))
    .refine(existsSync, 'there is no such file');
  return z.array(file).default([]);
}
