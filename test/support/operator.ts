import { http } from './agent.ts';

/** `api(method, path, body)` asks the operator API under `/api/workspace`, and answers as `http` does. */
export function operatorApi({ controlUrl, adminToken }, token = adminToken) {
  return (method, path, body?) => http(method, `${controlUrl}/api/workspace${path}`, { token, body });
}

/** The body of an answer that must be a success. */
export async function ok(request) {
  const { status, text, body } = await request;
  if (status >= 300) throw new Error(`${status}: ${text}`);
  return body;
}

/** A new workspace. What it answers stands in for the stack, with that workspace's admin key. */
export async function newWorkspace(stack, name = crypto.randomUUID()) {
  const { admin_token } = await ok(operatorApi(stack)('POST', 's', { name }));
  const workspace = { ...stack, name, adminToken: admin_token };
  return { ...workspace, api: operatorApi(workspace) };
}
