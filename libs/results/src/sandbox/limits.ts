export const TIME_LIMIT_MS = 5000;
export const MEMORY_LIMIT_MB = 128;
export const OUTPUT_LIMIT_BYTES = 1024 * 1024;

/** `data` is JSON text, in which a string that starts with `bigMark` stands for a `bigint`. */
export interface Job {
  code: string;
  data: string;
  bigMark: string;
}

/** `output` is JSON text of the same kind. */
export type Outcome = { output: string } | { fault: string };
