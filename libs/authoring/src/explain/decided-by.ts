import { isDeepStrictEqual } from 'node:util';
import { ConfigError, loadPolicyConfig, placeIn, type PolicyConfig } from '#config';
import type { AuditEvent } from '#events';
import { stringifyJson } from '#json';
import { compileGlob } from '#policy';
import { constraintOf, RULE_CODES } from '#refusal';
import type { RuleSet } from './change.ts';
import type { Replay } from './fix.ts';
import type { DecidedBy } from './schema.ts';
import { toYaml } from './yaml.ts';

type Path = readonly (string | number)[];

/** The rule or the constraint that an event names, as it is now. */
export function decidedBy(event: AuditEvent, rules: RuleSet, files: Replay['files']): DecidedBy | undefined {
  return inPolicy(event, rules, files.policy) ?? inContext(event, rules, files.context);
}

function inPolicy(event: AuditEvent, { context, policy }: RuleSet, file?: string): DecidedBy | undefined {
  const { code, rule_id, workspace, reason } = event;
  if (!policy || (code !== undefined && !RULE_CODES.has(code))) return undefined;
  const names = { context: context.name, policy_id: policy.id, policy: policy.name };
  const indexIn = ({ policies }: PolicyConfig) =>
    policies.findIndex((each) => each.name === policy.name && each.workspace === workspace);
  if (rule_id === undefined) {
    if (!reason?.includes('no rule matched')) return undefined;
    const place = placeOf(file, (config) =>
      indexIn(config) < 0 ? undefined : ['policies', indexIn(config), 'default_verdict'],
    );
    const yaml = toYaml({ default_verdict: policy.default_verdict });
    return { kind: 'default_verdict', ...names, yaml, ...place };
  }
  const stored = policy.rules.find(({ id }) => id === rule_id);
  if (!stored) return undefined;
  const rule = { ...stored, id: undefined };
  const place = placeOf(file, (config) => {
    const at = indexIn(config);
    const index = config.policies[at]?.rules.findIndex((each) => isSame(each, rule)) ?? -1;
    return index < 0 ? undefined : config.pathOf(at, index);
  });
  return { kind: 'rule', ...names, rule_id, yaml: toYaml([rule]), ...place };
}

function inContext(event: AuditEvent, { context }: RuleSet, file?: string): DecidedBy | undefined {
  const found = constraintIn(event, context);
  if (!found) return undefined;
  const { field, path, shown } = found;
  const place = placeOf(file, ({ contexts }) => {
    const at = contexts.findIndex(
      ({ name, workspace }) => name === context.name && workspace === event.workspace,
    );
    return isSame(contexts[at]?.capabilities, context.capabilities) ? ['contexts', at, ...path] : undefined;
  });
  return { kind: 'constraint', context: context.name, field, yaml: toYaml(shown), ...place };
}

function constraintIn(
  { code = 0, capability: pattern, tool_name = '', reason = '', list_entry }: AuditEvent,
  { deny_list, capabilities, rate_limit }: RuleSet['context'],
): { field: string; path: Path; shown: unknown } | undefined {
  if (code === 2001) {
    const at = deny_list.indexOf(pattern ?? '');
    return at < 0 ? undefined : { field: 'deny_list', path: ['deny_list', at], shown: { deny_list } };
  }
  if (code === 2006) {
    const shown = { capabilities: capabilities.map(({ tool_pattern }) => ({ tool_pattern })) };
    return { field: 'capabilities', path: ['capabilities'], shown };
  }
  const at = capabilities.findIndex(({ tool_pattern }) => compileGlob(tool_pattern)(tool_name));
  const capability: Record<string, unknown> = capabilities[at] ?? {};
  const limits =
    code === 2005
      ? ['rate_limit']
      : code === 2106 && /size|large|bytes/.test(reason)
        ? ['max_response_size']
        : [];
  const fields = (constraintOf(code) ?? limits).filter((key) => capability[key] !== undefined);
  const field = /deny list|subcommand/.test(reason) ? fields.at(-1) : fields[0];
  if (field === undefined)
    return code === 2005 && rate_limit
      ? { field: 'rate_limit', path: ['rate_limit'], shown: { rate_limit } }
      : undefined;
  const entry = capabilities[at]?.path_denylist?.indexOf(list_entry ?? '') ?? -1;
  return { field, path: ['capabilities', at, field, ...(entry < 0 ? [] : [entry])], shown: [capability] };
}

/** There is no line if the file has changed there since it was loaded, or cannot be read. */
function placeOf(file: string | undefined, pathIn: (config: PolicyConfig) => Path | undefined) {
  if (file === undefined) return {};
  try {
    const path = pathIn(loadPolicyConfig(file));
    return { file, line: path && placeIn(file, [{ path, message: '' }])[0]?.line };
  } catch (error) {
    if (error instanceof ConfigError) return { file };
    throw error;
  }
}

/** Whatever the order of keys is, and whether a key is missing or undefined. */
function isSame(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(stringifyJson(a ?? null)), JSON.parse(stringifyJson(b)));
}
