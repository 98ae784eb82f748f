import { dottedName } from './name.ts';
import { Fault, readable } from './validation.ts';

export type NameTest = (name: string) => boolean;

/** The grammar of tool and skill patterns. What is not one of its forms is an exact name. */
export function compileGlob(pattern: string): NameTest {
  const matches = wildcardTest(pattern) ?? ((name: string) => name === pattern);
  // Rules see `mcp__crm__find` as `crm.find`, so a pattern that is written the first way must match the second.
  const dotted = dottedName(pattern);
  if (dotted === pattern) return matches;
  const matchesDotted = compileGlob(dotted);
  return (name) => matches(name) || matchesDotted(name);
}

/** Undefined for an exact name. */
export function wildcardTest(pattern: string): NameTest | undefined {
  if (pattern === '' || pattern === '*') return () => true;
  const openStart = /^\*[._]./s.test(pattern);
  const openEnd = /.[._]\*$/s.test(pattern);
  const fixed = pattern.slice(openStart ? 1 : 0, openEnd ? -1 : undefined);
  if (fixed.includes('*')) return undefined;
  if (openStart && openEnd) return (name) => name.slice(1, -1).includes(fixed);
  if (openStart) return (name) => name.endsWith(fixed);
  return openEnd ? (name) => name.startsWith(fixed) : undefined;
}

export const globSchema = readable((pattern) =>
  pattern.includes('*') && !wildcardTest(pattern)
    ? new Fault('would match no tool: write "*", "foo.*", "*.foo" or "*.foo.*" ("_" may stand for the dot)')
    : pattern,
);
