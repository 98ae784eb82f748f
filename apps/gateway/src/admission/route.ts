import type { FastifyReply } from 'fastify';
import type { Refusal } from '#refusal';

/** What admission needs to know of a route. */
export interface Route {
  /** It takes agents' calls, and learns their session as soon as it has their body. */
  takesCalls: boolean;
  /** The key of `limits` that bounds its body. */
  bodyLimit: 'request_bytes' | 'llm_request_bytes';
  /** How often a body is in memory at once. The default counts its bytes, its text, its value and what is sent on. */
  bodyCopies?: number;
  /** Answers in the route's own form of error. */
  refuse(reply: FastifyReply, refusal: Refusal, status?: number): void;
}
