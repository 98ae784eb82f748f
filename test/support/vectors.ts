import { readFileSync } from 'node:fs';

/** The bytes that every client signs and the gateway verifies. The Python client's tests read the same file. */
export const seal = JSON.parse(
  readFileSync(new URL('../fixtures/seal-vectors.json', import.meta.url), 'utf8'),
);
