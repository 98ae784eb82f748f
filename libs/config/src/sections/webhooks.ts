import { z } from 'zod';
import { EVENT_TYPES } from '#events';
import { nameSchema } from '#policy';
import { workspaceSchema } from './workspace.ts';

const secret = z
  .string()
  .transform((text) => text.replace(/^whsec_/, ''))
  .pipe(z.base64('must be base64, with or without the prefix whsec_: try `openssl rand -base64 32`').min(16));

const webhook = z
  .strictObject({
    url: z
      .url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL', abort: true })
      .refine((text) => !new URL(text).username && !new URL(text).password, 'takes no user or password')
      .describe('The receiver, `http` or `https`. Redirects are not followed'),
    format: z
      .enum(['standard', 'slack'])
      .default('standard')
      .describe('Standard Webhooks, or a Slack message'),
    secret: secret
      .optional()
      .describe(
        'Signs deliveries, and `standard` needs one. Base64, with or without `whsec_`, such as `openssl rand -base64 32` prints',
      ),
    console_url: z
      .url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' })
      .optional()
      .describe(
        "For `slack`: the console, as people reach it. A held call's message gets a button that opens it there",
      ),
    events: z.array(z.enum(EVENT_TYPES)).default([]).describe('The types of event to send'),
    max_attempts: z
      .int()
      .min(1)
      .max(1000)
      .default(36)
      .describe('How many times to try a delivery before parking it. The default lasts about a day'),
    workspace: workspaceSchema,
  })
  .refine(({ format, secret }) => format === 'slack' || secret !== undefined, {
    path: ['secret'],
    error: 'is required to sign deliveries in the standard format',
  });

export const webhooksSchema = z.record(nameSchema, webhook).default({});
