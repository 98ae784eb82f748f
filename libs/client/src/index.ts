export { type CallOptions, CallwardClient, type ToolDefinition, type ToolResult } from './client.ts';
export { CallwardError } from './error.ts';
export { generateKeyPair, type KeyPair } from './keys.ts';
export { requestJson } from './request.ts';
export { type Launcher, openSession, revokeSession, type Session, type SessionOptions } from './sessions.ts';
export { type Credentials, signEnvelope } from './sign.ts';
