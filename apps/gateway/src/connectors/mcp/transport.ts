import { Failure } from '../upstream.ts';

export { Failure };

export interface Request {
  id: number;
  text: string;
  /** A transport need not read a longer reply than this. */
  maxBytes: number;
  headers?: Record<string, string>;
  /** A transport that waits before it writes checks this last. If it is false, the request fails as `unsent`. */
  maySend?: () => boolean;
}

export const CANCELLED = new Failure('cancelled', 'was told to stop, since the client cancelled or left');

/** Carries JSON-RPC messages to one server. No method throws or rejects. */
export interface Transport {
  /** The version agreed in the handshake. */
  protocolVersion?: string;
  /** If the request has its own stream, returns a function that aborts it, and calls `end` when the stream closes. */
  request(request: Request): (() => void) | undefined;
  /** Sends a message that has no answer. */
  notify(text: string): Promise<void>;
  /** Opens the stream for a server's own messages, where they need one. Resolves when it is over. */
  listen?(maxBytes: number, onOpen: () => void): Promise<void>;
  close(): Promise<void>;
}

/** Takes what a transport receives. */
export interface Receiver {
  /** The longest message that a waiting request could use. */
  readonly maxBytes: number;
  /** False if the text is not a JSON-RPC message. `via` is the request on whose stream it came. */
  receive(text: string, bytes: number, via?: number): boolean;
  /** Whether a request still lacks its answer. */
  awaits(id: number): boolean;
  /** Fails a request, unless it has been answered. */
  end(id: number, failure: Failure): void;
  oversized(id: number): void;
  /** The connection is lost: nothing more will arrive. */
  lose(reason: string): void;
}
