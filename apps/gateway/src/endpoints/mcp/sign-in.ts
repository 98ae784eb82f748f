import { randomUUID } from 'node:crypto';
import { isJsonObject, type JsonObject } from '#json';
import { CODES, flagsWhere, refusalMeta, type Reply } from '#mcp';
import type { Refusal } from '#refusal';
import type { McpRequest } from './request.ts';

const URL_ELICITATION = flagsWhere((kind, option) => kind === 'elicitation' && option === 'url');
const QUESTION = 'callward/sign_in';

/** Removes the client's answer to a sign-in link, which is not for the server, and says whether there was one. */
export function takeSignInAnswer(params: JsonObject): boolean {
  const { inputResponses: answers } = params;
  if (!isJsonObject(answers) || !(QUESTION in answers)) return false;
  const { [QUESTION]: _own, ...others } = answers;
  if (Object.keys(others).length > 0) params['inputResponses'] = others;
  else delete params['inputResponses'];
  return true;
}

/** A refusal's sign-in link as a URL elicitation, if it has one and the client takes them. */
export function signInElicitation(
  { modern, clientSettings }: McpRequest,
  refusal: Refusal,
): Reply | undefined {
  const { url, connector } = refusal.details;
  if (refusal.name !== 'SIGN_IN_REQUIRED' || typeof url !== 'string') return undefined;
  if (!(clientSettings.capabilityFlags & URL_ELICITATION)) return undefined;
  const params = {
    mode: 'url',
    url,
    message: `Sign in to ${String(connector)}, so that your agent can use it as you.`,
  };
  const meta = refusalMeta(refusal) as JsonObject;
  if (modern) {
    const inputRequests = { [QUESTION]: { method: 'elicitation/create', params } };
    return { result: { resultType: 'input_required', inputRequests, _meta: meta } };
  }
  const data = { elicitations: [{ ...params, elicitationId: randomUUID() }], ...meta };
  return { error: { code: CODES.legacyUrlElicitation, message: refusal.message, data } };
}
