import { DEFAULT_WORKSPACE } from '#events';
import { isJsonObject, type Json } from '#json';
import { type ActionTargets, sequenceProblems } from '#policy';
import type { UnplacedFault } from './faults.ts';
import { Source } from './source.ts';
import { Values } from './values.ts';

/** What the actions of a workspace's sequences may name. It needs none of the secrets in those sections. */
export function loadActionTargets(file: string | undefined): (workspace: string) => ActionTargets {
  return targetsIn(file === undefined ? undefined : new Source(file));
}

/** The faults of the sequences in the section `policies`, as written. */
export function sequenceFaults(policies: Json | undefined, source: Source): UnplacedFault[] {
  if (!Array.isArray(policies)) return [];
  const targets = targetsIn(source);
  return policies.flatMap((policy, index) => {
    if (!isJsonObject(policy) || !Array.isArray(policy['rules'])) return [];
    const workspace = typeof policy['workspace'] === 'string' ? policy['workspace'] : DEFAULT_WORKSPACE;
    return sequenceProblems(policy['rules'], targets(workspace)).map(({ rule, path, message }) => ({
      path: ['policies', index, 'rules', rule, ...path],
      message,
    }));
  });
}

function targetsIn(source: Source | undefined): (workspace: string) => ActionTargets {
  const owners = (section: string) =>
    Object.entries(source?.sections[section] ?? {}).map(([name, entry]) => {
      const written = (entry as { workspace?: unknown } | null)?.workspace ?? DEFAULT_WORKSPACE;
      return { name, workspace: source && new Values(source).read(written, [section, name, 'workspace']) };
    });
  const [connectors, webhooks] = [owners('connectors'), owners('webhooks')];
  return (workspace) => {
    const own = (all: typeof connectors) =>
      all.flatMap((each) => (each.workspace === workspace ? each.name : []));
    return { connectors: own(connectors), webhooks: own(webhooks) };
  };
}
