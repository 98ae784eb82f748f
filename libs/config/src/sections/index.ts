import type { Source } from '../source.ts';
import { connectorsSchema } from './connectors.ts';
import { contextsSchema } from './contexts.ts';
import { limitsSchema } from './limits.ts';
import { policiesSchema } from './policies.ts';
import { skillsSchema } from './skills.ts';

/** Every section of the file. Each schema gives its default when the section is absent. */
export function sectionSchemas(source?: Source, limits = limitsSchema.parse(undefined)) {
  return {
    connectors: connectorsSchema(source),
    skills: skillsSchema,
    contexts: contextsSchema,
    policies: policiesSchema(limits),
    limits: limitsSchema,
  };
}
