export { revokeSession } from './revoke.ts';
export { stageSession } from './stage.ts';
