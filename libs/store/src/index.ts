export { ApiKeyRow } from './entities/api-key.ts';
export { ContextRow } from './entities/context.ts';
export { PolicyRow, RuleRow } from './entities/policy.ts';
export { SessionRow } from './entities/session.ts';
export { WorkspaceRow } from './entities/workspace.ts';
export { lock } from './lock.ts';
export { openStore } from './open.ts';
export { type Page, pageOf, pageQuery } from './page.ts';
export { textSchema, timeSchema } from './text.ts';
