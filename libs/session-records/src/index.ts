export { describeSession, sessionSchema } from './describe.ts';
export { listLiveSessions, type ListSessions, listSessionsSchema } from './list.ts';
export { revokeSession } from './revoke.ts';
export { stageSession } from './stage.ts';
