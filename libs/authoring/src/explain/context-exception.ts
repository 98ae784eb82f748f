import {
  actionOf,
  type Call,
  compileContext,
  compileGlob,
  contextSchema,
  decide,
  type SecurityContext,
  usesOf,
} from '#policy';
import type { Change, RuleSet } from './change.ts';

type Capability = SecurityContext['capabilities'][number];
type SqlReading = ReturnType<ReturnType<typeof usesOf>['readAsSql']>[number];
type Edit = (capability: Capability) => Capability;

const MAX_EDITS = 100;

/** Takes the tool off the deny list. A glob gives way to the other tools that it covers now. */
export function undeny(rules: RuleSet, tool: string, known: string[]): Change {
  const { context } = rules;
  const covering = context.deny_list.filter((entry) => compileGlob(entry)(tool));
  const others = known.filter(
    (name) => name !== tool && !name.includes('*') && covering.some((entry) => compileGlob(entry)(name)),
  );
  const deny_list = [...new Set([...context.deny_list.filter((one) => !covering.includes(one)), ...others])];
  const caveat = covering.some((entry) => entry.includes('*'))
    ? ' It names the known tools that the glob covered, so it does not deny any other.'
    : '';
  return {
    of: 'context',
    after: { ...rules, context: { ...context, deny_list } },
    summary: `Replace the deny_list of the context "${context.name}".${caveat}`,
    written: { deny_list },
  };
}

export function addCapability(rules: RuleSet, tool: string): Change {
  const { context } = rules;
  const capability = { tool_pattern: tool };
  return {
    of: 'context',
    after: { ...rules, context: { ...context, capabilities: [...context.capabilities, capability] } },
    summary: `Add this to the capabilities of the context "${context.name}".`,
    written: [capability],
  };
}

/** A capability for this one tool, with the fewest changes to the lists that let the call pass. */
export function widenCapability(rules: RuleSet, call: Call): Change | undefined {
  const { context } = rules;
  const at = context.capabilities.findIndex(({ tool_pattern }) => compileGlob(tool_pattern)(call.tool));
  const owner = context.capabilities[at];
  if (!owner) return undefined;
  const edited = (edits: Edit[]) =>
    edits.reduce((capability, edit) => edit(capability), { ...owner, tool_pattern: call.tool });
  const alone = (edits: Edit[]) => contextSchema.safeParse({ name: 'c', capabilities: [edited(edits)] }).data;
  const passes = (edits: Edit[]) => {
    const candidate = alone(edits);
    return candidate && !decide(compileContext(candidate), undefined, call).refusal;
  };

  let edits = editsFor(owner, call).slice(0, MAX_EDITS);
  edits = edits.filter((edit) => alone([edit]));
  if (!passes(edits)) return undefined;
  for (const edit of edits) {
    const fewer = edits.filter((other) => other !== edit);
    if (passes(fewer)) edits = fewer;
  }

  const capability = edited(edits);
  const isOwn = owner.tool_pattern === call.tool;
  const where = `the capability "${owner.tool_pattern}" of the context "${context.name}"`;
  const dropped = owner.path_denylist?.filter((entry) => !capability.path_denylist?.includes(entry)) ?? [];
  const caveat =
    dropped.length > 0
      ? ` This tool may then use every allowed path that matches ${dropped.join(' or ')}.`
      : '';
  return {
    of: 'context',
    after: {
      ...rules,
      context: { ...context, capabilities: context.capabilities.toSpliced(at, isOwn ? 1 : 0, capability) },
    },
    summary: `${isOwn ? `Replace ${where} with this.` : `Put this just before ${where}.`}${caveat}`,
    written: [capability],
  };
}

/** Every edit that the call may need. The broadest come first, because the first that can be spared is dropped. */
function editsFor(owner: Capability, call: Call): Edit[] {
  const placed = {
    ...call,
    cwd: call.cwd ?? owner.path_base,
    destinationArgs: owner.destination_args ?? call.destinationArgs,
  };
  const { paths, hosts, programs, texts, readAsSql } = usesOf(placed);
  const folders = [...paths, ...texts.filter((text) => owner.path_args && text.startsWith('/'))]
    .concat(
      actionOf(placed).paths.map(({ path }) => path),
      placed.cwd ?? [],
    )
    .map((path) => path.replace(/(?<=[^:])\/$/, ''))
    .sort((a, b) => a.length - b.length);
  const add =
    (key: 'path_allowlist' | 'domain_allowlist') =>
    (entry: string): Edit =>
    (capability) => ({ ...capability, [key]: withEntry(capability[key], entry) });
  const undenyPath =
    (entry: string): Edit =>
    (capability) => ({
      ...capability,
      path_denylist: capability.path_denylist?.filter((one) => one !== entry),
    });
  const limitsCommands = owner.command_allowlist ?? owner.subcommand_allowlist;
  return [
    ...(owner.path_allowlist ? [...new Set(folders)].map(add('path_allowlist')) : []),
    ...(owner.domain_allowlist ? hosts.map(add('domain_allowlist')) : []),
    ...(limitsCommands ? programs.map(([command, first]) => addCommand(command, first)) : []),
    ...(owner.sql ? readAsSql().flatMap(sqlEdits) : []),
    ...(owner.path_denylist ?? []).map(undenyPath),
  ];
}

function addCommand(command = '', first = ''): Edit {
  return (capability) => {
    const { command_allowlist: commands, subcommand_allowlist: subcommands = {} } = capability;
    const widened = { ...capability, command_allowlist: commands && withEntry(commands, command) };
    if (Array.isArray(subcommands))
      return { ...widened, subcommand_allowlist: withEntry(subcommands, first) };
    const listed = Object.hasOwn(subcommands, command) ? subcommands[command] : undefined;
    // A new command is kept to its subcommand, where it has one.
    if (commands && !listed && (commands.includes(command) || !/^[a-z][\w:-]*$/.test(first))) return widened;
    return { ...widened, subcommand_allowlist: { ...subcommands, [command]: withEntry(listed, first) } };
  };
}

function sqlEdits({ statements, tables, functions, unread }: SqlReading): Edit[] {
  if (unread) return [];
  const written = ({ schema, name }: (typeof tables)[number]) => (schema ? `${schema}.${name}` : name);
  const add =
    (key: 'statements' | 'tables' | 'functions') =>
    (entry: string): Edit =>
    ({ sql, ...capability }) => ({
      ...capability,
      // Without `tables`, any table is allowed.
      sql: sql && (key === 'tables' && !sql.tables ? sql : { ...sql, [key]: withEntry(sql[key], entry) }),
    });
  return [
    ...statements.map(add('statements')),
    ...tables.map(written).map(add('tables')),
    ...functions.map(written).map(add('functions')),
  ];
}

function withEntry(list: readonly string[] | undefined, entry: string): string[] {
  return [...new Set([...(list ?? []), entry])];
}
