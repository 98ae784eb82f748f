import { z } from 'zod';
import { contextSchema } from '#policy';
import { workspaceSchema } from './workspace.ts';

export const contextsSchema = z.array(contextSchema.safeExtend({ workspace: workspaceSchema })).default([]);
