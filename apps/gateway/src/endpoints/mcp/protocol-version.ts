import type { IncomingHttpHeaders } from 'node:http';
import { isJsonObject, type JsonObject } from '#json';
import { capabilityFlagsOf, CODES, LEGACY_VERSIONS, LOG_LEVELS, META, MODERN } from '#mcp';
import { type Message, metaOf } from './message.ts';
import { checkMethodHeaders, mismatch } from './modern-headers.ts';
import { invalidParams, RpcError } from './rpc-error.ts';

export const VERSIONS: string[] = [MODERN, ...LEGACY_VERSIONS];

/** What a client has declared. A modern client sends it with each request; a legacy client's is in its session. */
export interface ClientSettings {
  capabilityFlags: number;
  logLevel?: string;
  rootsChanges?: number;
}

/** The settings in a modern message, or undefined for a legacy one. */
export function readModern(
  message: Message,
  headers: IncomingHttpHeaders,
): ClientSettings | RpcError | undefined {
  const inHeader = headers['mcp-protocol-version']?.toString();
  const meta = message.kind === 'request' ? metaOf(message.params) : undefined;
  const inBody = meta?.[META.version];
  if (inBody !== undefined && inBody !== inHeader) return mismatch('MCP-Protocol-Version');
  if (inHeader !== undefined && !VERSIONS.includes(inHeader)) {
    const data = { supported: VERSIONS, requested: inHeader };
    return new RpcError(400, CODES.unsupportedVersion, 'Unsupported protocol version.', data);
  }
  if (inHeader !== MODERN) return undefined;
  if (message.kind !== 'request') return { capabilityFlags: 0 };
  const clientSettings = clientSettingsOf(meta);
  if (clientSettings instanceof RpcError) return clientSettings;
  return checkMethodHeaders(headers, message.method, message.params) ?? clientSettings;
}

function clientSettingsOf(meta: JsonObject | undefined): ClientSettings | RpcError {
  const capabilities = meta?.[META.capabilities];
  if (!meta?.[META.version] || !isJsonObject(capabilities))
    return invalidParams(`params._meta needs "${META.version}" and "${META.capabilities}".`, 400);
  const logLevel = LOG_LEVELS.find((level) => level === meta[META.logLevel]);
  if (!logLevel && META.logLevel in meta) return invalidParams(`"${META.logLevel}" is not a log level.`, 400);
  return { capabilityFlags: capabilityFlagsOf(capabilities), logLevel };
}
