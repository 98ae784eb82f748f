import { DEFAULT_WORKSPACE } from '#events';
import { nameSchema } from '#policy';

export const workspaceSchema = nameSchema
  .default(DEFAULT_WORKSPACE)
  .describe('The workspace that it belongs to');
