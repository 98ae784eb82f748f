import { DEFAULT_WORKSPACE } from '#events';
import { isJsonObject, type Json, type JsonObject } from '#json';
import type { UnplacedFault } from './faults.ts';

/**
 * What no entry shows by itself: a name used twice, a second default policy, a policy that is named but not
 * defined. It reads the sections as written, so these faults are reported along with the schemas' own.
 */
export function referenceProblems(written: Record<string, Json | undefined>): UnplacedFault[] {
  const contexts = entriesOf(written['contexts']);
  const policies = entriesOf(written['policies']);
  const problems = [
    ...repeats('contexts', contexts, 'name', 'another context in this workspace has this name'),
    ...repeats('policies', policies, 'name', 'another policy in this workspace has this name'),
    ...repeats('policies', policies, 'is_default', 'this workspace already has a default policy'),
    ...unknownJudges(written),
  ];
  if (!('policies' in written)) return problems;

  const defined = new Set(policies.map((policy) => scoped(policy, 'name')));
  for (const [index, context] of contexts.entries()) {
    if (typeof context['policy'] !== 'string' || defined.has(scoped(context, 'policy'))) continue;
    const message = `the file defines no policy "${context['policy']}" in this context's workspace`;
    problems.push({ path: ['contexts', index, 'policy'], message });
  }
  return problems;
}

function unknownJudges(written: Record<string, Json | undefined>): UnplacedFault[] {
  if (!('judges' in written)) return [];
  const defined = new Set<Json>(membersOf(written['judges']).map(([name]) => name));
  const tools = [
    ...membersOf(written['local_tools']).map(([tool, settings]) => ({
      path: ['local_tools', tool],
      settings,
    })),
    ...membersOf(written['connectors']).flatMap(([connector, { tools: own }]) =>
      membersOf(own).map(([tool, settings]) => ({
        path: ['connectors', connector, 'tools', tool],
        settings,
      })),
    ),
  ];
  return tools.flatMap(({ path, settings }) =>
    [['input_firewall'], ['present', 'prompt_firewall']].flatMap((panel) => {
      const names = [...panel, 'judges'].reduce<Json | undefined>(
        (at, key) => (isJsonObject(at) ? at[key] : undefined),
        settings,
      );
      return (Array.isArray(names) ? names : []).flatMap((name, index) =>
        defined.has(name)
          ? []
          : [
              {
                path: [...path, ...panel, 'judges', index],
                message: 'the file defines no judge of this name',
              },
            ],
      );
    }),
  );
}

function membersOf(section: Json | undefined): [string, JsonObject][] {
  return Object.entries(isJsonObject(section) ? section : {}).map(([key, entry]) => [
    key,
    isJsonObject(entry) ? entry : {},
  ]);
}

function entriesOf(section: Json | undefined): JsonObject[] {
  return Array.isArray(section) ? section.map((entry) => (isJsonObject(entry) ? entry : {})) : [];
}

function scoped(entry: JsonObject, key: string): string {
  return JSON.stringify([entry['workspace'] ?? DEFAULT_WORKSPACE, entry[key]]);
}

function repeats(section: string, entries: JsonObject[], key: string, message: string): UnplacedFault[] {
  const seen = new Set<string>();
  return entries.flatMap((entry, index) => {
    if (!entry[key]) return [];
    if (seen.has(scoped(entry, key))) return [{ path: [section, index, key], message }];
    seen.add(scoped(entry, key));
    return [];
  });
}
