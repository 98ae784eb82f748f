import { readFileSync } from 'node:fs';
import type { AgentSession } from './token.ts';

/** The session that `callward session create -- COMMAND`, or another launcher, put in the environment. */
export function sessionFromEnvironment(env: Record<string, string | undefined> = process.env): AgentSession {
  const variable = (name: string) => {
    const value = env[name];
    if (value) return value;
    throw new Error(`${name} is not set. Run this program with "callward session create -- COMMAND".`);
  };
  const keyFile = env['CALLWARD_PRIVATE_KEY_FILE'];
  const url = variable('CALLWARD_GATEWAY_URL');
  const securityToken = variable('CALLWARD_SECURITY_TOKEN');
  const privateKey = keyFile ? readFileSync(keyFile, 'utf8').trim() : variable('CALLWARD_PRIVATE_KEY');
  if (Buffer.from(privateKey, 'base64').length !== 32) {
    throw new Error(
      `The private key in ${keyFile || 'CALLWARD_PRIVATE_KEY'} must be 32 raw bytes in base64.`,
    );
  }
  return { url, securityToken, privateKey };
}
