import type { AuditEvent } from '#events';
import type { SpanEnding } from '#runtime/telemetry';

// A span holds no text of an agent's choosing. The rest is in the audit trail, under `callward.call_id`.

/** Where a call is sent, by the names that the config file and the server give. */
export type Destination =
  | { kind: 'connector'; name: string; method: string; tool: string }
  | { kind: 'provider'; name: string };

/** A refusal is the gateway at work. Only the codes from 5000 on are failures. */
export function callEnding(
  door: string,
  decided: AuditEvent | undefined,
  destination: Destination | undefined,
  code: number,
): SpanEnding {
  const { name, attributes } = destination ? describe(destination) : { name: `${door} call`, attributes: {} };
  return {
    name,
    attributes: {
      ...attributes,
      'callward.door': door,
      'callward.workspace': decided?.workspace,
      'callward.session_id': decided?.session_id,
      'callward.call_id': decided?.call_id,
      'callward.verdict': decided?.verdict,
      'callward.rule_id': decided?.rule_id,
      'callward.code': code,
    },
    error: code >= 5000 ? String(code) : undefined,
  };
}

export function dispatchEnding(destination: Destination, status: string): SpanEnding {
  return { ...describe(destination), error: status === 'ok' ? undefined : status };
}

/** By OpenTelemetry's conventions for MCP. */
function describe(destination: Destination): SpanEnding {
  if (destination.kind === 'provider')
    return { name: `model ${destination.name}`, attributes: { 'callward.provider': destination.name } };
  const { name, method, tool } = destination;
  const attributes = { 'callward.connector': name, 'mcp.method.name': method };
  if (method !== 'tools/call') return { name: method, attributes };
  return {
    name: `${method} ${tool}`,
    attributes: { ...attributes, 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': tool },
  };
}
