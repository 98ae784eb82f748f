import { http } from './agent.ts';

/** Opens a bearer session: `{token, sessionId}`. `fields` are those of the request, such as `sub`. */
export async function openBearer({ gatewayUrl, adminToken }, context, fields = {}) {
  const body = { auth: 'bearer', security_context: context, ...fields };
  const answer = await http('POST', `${gatewayUrl}/v1/seal/sessions`, { token: adminToken, body });
  if (answer.status !== 201) throw new Error(answer.text);
  return { token: answer.body.bearer_token, sessionId: answer.body.session_id };
}
