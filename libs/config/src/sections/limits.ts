import { z } from 'zod';
import { DEFAULT_MAX_DEPTH } from '#json';
import { DEFAULT_POLICY_LIMITS } from '#policy';

const MIB = 1024 * 1024;

// A message is held as one string, and the runtime's strings end at 512 MiB.
const bytes = z
  .int()
  .min(1)
  .max(256 * MIB);
const seconds = z.number().positive().max(86_400);

export const limitsSchema = z
  .strictObject({
    request_bytes: bytes.default(4 * MIB),
    llm_request_bytes: bytes.default(32 * MIB),
    result_bytes: bytes.default(16 * MIB),
    json_depth: z.int().min(8).max(1000).default(DEFAULT_MAX_DEPTH),
    rules_per_policy: z.int().min(1).default(DEFAULT_POLICY_LIMITS.maxRules),
    regex_bytes: bytes.default(DEFAULT_POLICY_LIMITS.maxRegexBytes),
    tool_idle_seconds: seconds.default(60),
    tool_total_seconds: seconds.default(600),
    llm_idle_seconds: seconds.default(600),
  })
  .prefault({});

export type Limits = z.output<typeof limitsSchema>;
