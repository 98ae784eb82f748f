import { z } from 'zod';
import { centsSchema, nameSchema } from '#policy';
import { modelApiFields } from './judges.ts';
import { workspaceSchema } from './workspace.ts';

/** In cents for a million tokens. */
const price = z.strictObject({ input: centsSchema, output: centsSchema });

const isBare = (url: string) => {
  const { username, password, search, hash } = URL.parse(url) ?? {};
  return !username && !password && !search && !hash;
};

const provider = z.strictObject({
  ...modelApiFields,
  url: modelApiFields.url.refine(isBare, 'must have no user name, password, query or fragment'),
  workspace: workspaceSchema,
  prices: z.record(z.string().min(1), price).default({}),
});

/** The model APIs that agents reach through the LLM relay. */
export const providersSchema = z.record(nameSchema, provider).default({});
