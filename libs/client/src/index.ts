export type { Evaluation, ResultEvaluation } from '#seal';
export { type CallOptions, CallwardClient, type ToolDefinition, type ToolResult } from './client.ts';
export { sessionFromEnvironment } from './environment.ts';
export { CallwardError } from './error.ts';
export type { HookOptions, ToolOutcome } from './hook.ts';
export { generateKeyPair, type KeyPair } from './keys.ts';
export { readReply, requestJson, send } from './request.ts';
export {
  addTask,
  attest,
  type BearerSession,
  type Launcher,
  openBearerSession,
  openSession,
  refreshSession,
  revokeSession,
  type Session,
  type SessionOptions,
} from './sessions.ts';
export { type Credentials, signEnvelope } from './sign.ts';
export { type AgentSession, RefreshingToken } from './token.ts';
