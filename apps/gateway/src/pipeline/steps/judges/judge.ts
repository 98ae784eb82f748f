import { request } from 'undici';
import { z } from 'zod';
import type { Config } from '#config';
import type { Prompt } from './prompt.ts';

const MAX_REPLY_BYTES = 256 * 1024;
const MAX_TOKENS = 1024;

type Settings = Config['judges'][string];

const text = z.object({ type: z.literal('text'), text: z.string() });

/** Holds a model to the form of a verdict. The value of `check` is left for it to find in the prompt. */
function answerSchema(check: string | undefined) {
  const properties = {
    safe: { type: 'boolean' },
    threats: { type: 'array', items: { type: 'string' } },
    ...(check && { check: { type: 'string' } }),
  };
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** `url` is the base that the vendor's own client takes, which for Anthropic has no `/v1`. */
const APIS = {
  openai: {
    path: '/chat/completions',
    headers: (key?: string) => (key ? { authorization: `Bearer ${key}` } : {}),
    body: ({ system, user, check }: Prompt) => ({
      messages: [
        { role: 'system', content: system },
        { role: 'user', content: user },
      ],
      response_format: {
        type: 'json_schema',
        json_schema: { name: 'verdict', strict: true, schema: answerSchema(check) },
      },
    }),
    reply: z
      .object({ choices: z.tuple([z.object({ message: z.object({ content: z.string() }) })]) })
      .transform(({ choices }) => choices[0].message.content),
  },
  anthropic: {
    path: '/v1/messages',
    headers: (key?: string) => ({ 'anthropic-version': '2023-06-01', ...(key && { 'x-api-key': key }) }),
    body: ({ system, user }: Prompt) => ({
      system,
      messages: [{ role: 'user', content: user }],
      max_tokens: MAX_TOKENS,
    }),
    reply: z
      .object({ content: z.array(z.unknown()) })
      .transform(({ content }) => content.map((block) => text.safeParse(block).data?.text ?? '').join('')),
  },
};

/** Returns the model's text. Throws if there is none in time. The error never quotes the prompt or the reply. */
export async function askModel(
  { api, url, model, api_key, timeout_ms }: Settings,
  prompt: Prompt,
): Promise<string> {
  const { path, headers, body, reply } = APIS[api];
  const response = await request(url.replace(/\/$/, '') + path, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers(api_key) },
    body: JSON.stringify({ model, ...body(prompt) }),
    signal: AbortSignal.timeout(timeout_ms),
  });
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response.body as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw new Error('its reply is too long');
    chunks.push(chunk);
  }
  if (response.statusCode !== 200) throw new Error(`it answered HTTP ${response.statusCode}`);
  try {
    return reply.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    throw new Error(`its reply is not one of the ${api} API`);
  }
}
