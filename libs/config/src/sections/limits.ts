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
    request_bytes: bytes.default(4 * MIB).describe('A request to the gateway or the operator API'),
    llm_request_bytes: bytes.default(32 * MIB).describe('A request to the LLM relay'),
    result_bytes: bytes.default(16 * MIB).describe("A tool's reply, or a model's whole reply or held call"),
    json_depth: z
      .int()
      .min(8)
      .max(1000)
      .default(DEFAULT_MAX_DEPTH)
      .describe('The nesting of a request or a result'),
    rules_per_policy: z
      .int()
      .min(1)
      .default(DEFAULT_POLICY_LIMITS.maxRules)
      .describe('The rules in one policy'),
    regex_bytes: bytes.default(DEFAULT_POLICY_LIMITS.maxRegexBytes).describe('One regex in a rule'),
    tool_idle_seconds: seconds.default(60).describe("A call's time without an answer or progress"),
    tool_total_seconds: seconds.default(600).describe("A call's total time"),
    llm_idle_seconds: seconds.default(600).describe("How long a model's provider may be silent"),
    in_flight_requests: z
      .int()
      .min(2)
      .default(10_000)
      .describe('The requests that one gateway process has in flight'),
    in_flight_bytes: z
      .int()
      .min(1)
      .optional()
      .describe(
        'The memory for the bodies and large replies of requests in flight. Default: 512 MiB, or eight times the largest request or reply if that is more',
      ),
    backlog_calls: z
      .int()
      .min(1)
      .default(256)
      .describe('How many calls may wait for their decision to be stored. Short bursts may exceed it'),
    mcp_state_bytes: bytes
      .default(4 * MIB)
      .describe(
        'How much one session may store in NATS. It applies separately to a week of MCP session state and an hour of `requestState`',
      ),
  })
  .transform((limits, context) => {
    const largest = Math.max(limits.request_bytes, limits.llm_request_bytes, limits.result_bytes);
    const { in_flight_bytes = Math.max(512 * MIB, 8 * largest) } = limits;
    if (in_flight_bytes < 4 * largest) {
      const message =
        'must be at least four times the largest of request_bytes, llm_request_bytes and result_bytes';
      context.addIssue({ code: 'custom', path: ['in_flight_bytes'], message });
    }
    return { ...limits, in_flight_bytes };
  })
  .prefault({});

/** These size a process's routes and buffers when it starts. A reload leaves them as they are. */
export const START_LIMITS = [
  'request_bytes',
  'llm_request_bytes',
  'in_flight_requests',
  'in_flight_bytes',
  'backlog_calls',
  'mcp_state_bytes',
] as const;

export type Limits = z.output<typeof limitsSchema>;
