import type { Tool } from '../tool.ts';

const SIGNED_IN = { content: [{ type: 'text', text: 'Your user is signed in. List the tools again.' }] };

/**
 * A server lists no tools before a person has signed in, so their agent would have nothing to call, and never get
 * the link. This tool is listed in their place. It runs only once there is a grant.
 */
export function signInTool(connector: string): Tool {
  const inputSchema = { type: 'object', properties: {} };
  const description = `The tools of ${connector} appear once your user has signed in to it. Call this to learn how.`;
  return {
    name: `${connector}.sign_in`,
    connector,
    definition: { name: 'sign_in', description, inputSchema, annotations: { readOnlyHint: true } },
    inputSchema,
    settings: {},
    call: () => Promise.resolve({ reply: { result: SIGNED_IN }, bytes: 0 }),
  };
}
