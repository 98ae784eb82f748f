import { z } from 'zod';
import { sectionSchemas } from './sections/index.ts';

const REFERENCE = { type: 'string', pattern: '\\$\\{' } as const;

/** The config file's JSON Schema, for editors. It is looser than the loader, which also checks across fields. */
export function configJsonSchema(): object {
  return z.toJSONSchema(z.strictObject(sectionSchemas()).meta({ title: 'Callward config' }), {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      // What `${NAME}` stands for is not known to an editor.
      const { type, pattern, format } = jsonSchema;
      if (type !== 'string' || !(pattern ?? format)) return;
      delete jsonSchema.pattern;
      delete jsonSchema.format;
      jsonSchema.anyOf = [{ pattern, format }, REFERENCE];
    },
  });
}
