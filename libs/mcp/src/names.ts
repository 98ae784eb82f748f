import { hash } from 'node:crypto';

// Model APIs take 64 characters, and a client puts `mcp__callward__` or the like in front.
const MAX_LENGTH = 48;
const CONNECTOR_LENGTH = 14;
const DIGEST_LENGTH = 10;
const SHORTENED = new RegExp(`_[0-9a-f]{${DIGEST_LENGTH}}$`);

/**
 * The name under which `<connector>.<tool>` is offered to a model: `<connector>__<tool>`, or where that would be
 * too long, illegal or ambiguous, its beginning and a digest. It depends on no other tool, so it never changes.
 */
export function listedName(dotted: string): string {
  const dot = dotted.indexOf('.');
  const [connector, tool] = [dotted.slice(0, dot), dotted.slice(dot + 1)];
  const plain = `${connector}__${tool}`;
  const usable = plain.length <= MAX_LENGTH && /^[\w-]+$/.test(plain);
  if (usable && !connector.endsWith('_') && !SHORTENED.test(plain)) return plain;
  const start = `${startOf(connector)}${tool.replaceAll(/[^\w-]/g, '_')}`;
  return `${start.slice(0, MAX_LENGTH - DIGEST_LENGTH - 1)}_${hash('sha256', dotted).slice(0, DIGEST_LENGTH)}`;
}

/** How the shortened names of a connector begin. */
export function startOf(connector: string): string {
  return `${connector.slice(0, CONNECTOR_LENGTH)}__`;
}

/** The dotted name behind a listed one. A shortened name has none here: it must be looked up. */
export function plainlyDotted(name: string): string | undefined {
  if (name.includes('.')) return name;
  return SHORTENED.test(name) ? undefined : name.replace('__', '.');
}
