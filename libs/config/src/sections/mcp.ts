import { z } from 'zod';

const host = z
  .string()
  .toLowerCase()
  .refine(
    (text) => URL.parse(`http://${text}`)?.hostname === text && !text.includes('*'),
    'must be one host name or address, with no scheme or port',
  );

const origin = z
  .string()
  .refine((text) => URL.parse(text)?.origin === text, 'must be an origin, such as https://app.example');

export const mcpSchema = z
  .strictObject({
    allowed_hosts: z
      .array(host)
      .default([])
      .describe('The names, besides loopback, that a request may have in `Host`'),
    allowed_origins: z.array(origin).default([]).describe('The origins whose pages may call the endpoint'),
    server_names: z
      .array(z.string().min(1))
      .default(['callward'])
      .describe("The names that Callward has in MCP clients' settings, as in `mcp__callward__files__read`"),
  })
  .prefault({});
