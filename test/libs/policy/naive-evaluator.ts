// The rule language at its plainest, sharing no code with the library: no compiling, no index, nothing lazy.
// It knows only the paths, patterns and hosts that the generators use.

function globMatches(glob = '', name = '') {
  if (glob === '' || glob === '*') return true;
  const body = glob.replaceAll('*', '').replaceAll('.', '\\.');
  const isInfix = glob.startsWith('*') && glob.endsWith('*');
  if (isInfix) return new RegExp(`.${body}.`).test(name);
  return new RegExp(`${glob.startsWith('*') ? '' : '^'}${body}${glob.endsWith('*') ? '' : '$'}`).test(name);
}

const leaves = (value) =>
  value && typeof value === 'object' ? Object.values(value).flatMap(leaves) : [value];

function clauseHolds({ path, op, value }, args) {
  const found = { $: args, '$.a': args.a, '$.b[0]': args.b?.[0], '$.c.d': args.c?.d }[path];
  const strings = (path === '$' ? leaves(found) : [found]).filter((leaf) => typeof leaf === 'string');
  if (op === 'eq') return found === value;
  if (op === 'in') return value.includes(found);
  if (op === 'contains') return strings.some((text) => text.includes(value));
  if (op === 'regex') return strings.some((text) => new RegExp(value).test(text));
  return typeof found === 'number' && (op === 'gt' ? found > value : found < value);
}

function isListed(egress, list, host) {
  return (egress[list] ?? []).some((entry) => {
    if (entry.endsWith('.0.0.0/8')) return host.startsWith(entry.slice(0, -7));
    if (entry.startsWith('*.')) return host.endsWith(entry.slice(1));
    return host === entry || (list === 'deny' && host.endsWith(`.${entry}`));
  });
}

// The generators' commands are plain words, joined by `&&`.
function actionHolds({ runs, effect, risks }, tool, { command = '', hosts }) {
  const commands = command.split(' && ');
  const forces = commands.includes('git push --force');
  const sends = command === '' || hosts.length > 0 || commands.some((one) => one.startsWith('git push'));
  return (
    (!runs || runs.some((start) => commands.some((one) => `${one} `.startsWith(`${start} `)))) &&
    (!effect || effect.includes(forces || tool.includes('drop') ? 'destroy' : sends ? 'send' : 'read')) &&
    (!risks || (forces && risks.includes('rewrites_history')))
  );
}

function matches(rule, stage, { tool, skill, args }, host) {
  const atStage = rule.stage ? rule.stage === stage : stage === 'mcp' || rule.verdict === 'deny';
  const [listed, exempt] = rule.verdict === 'allow' ? ['allow', 'deny'] : ['deny', 'allow'];
  return (
    atStage &&
    globMatches(rule.tool_name_glob, tool) &&
    globMatches(rule.skill_name_glob, skill) &&
    (rule.args_match?.clauses ?? []).every((clause) => clauseHolds(clause, args)) &&
    actionHolds(rule, tool, args) &&
    (!rule.egress || (isListed(rule.egress, listed, host) && !isListed(rule.egress, exempt, host)))
  );
}

export function evaluateNaively(policy, call) {
  const ordered = policy.rules.toSorted((a, b) => a.priority - b.priority || a.id - b.id);
  const rules = ordered.filter((rule) => rule.verdict !== 'cap_cost');
  const [cap] = ordered
    .filter((rule) => rule.verdict === 'cap_cost' && matches(rule, 'mcp', call))
    .sort((a, b) => a.cap_cost_cents - b.cap_cost_cents);
  const allowsEgress = rules.some((rule) => rule.stage === 'egress' && rule.verdict === 'allow');
  const flags = new Set();
  const findings = [];
  for (const [stage, host] of [['mcp'], ...call.args.hosts.map((name) => ['egress', name])]) {
    const matching = rules.filter((rule) => matches(rule, stage, call, host));
    const first = matching.find((rule) => rule.verdict !== 'flag');
    for (const rule of first ? matching.slice(0, matching.indexOf(first)) : matching) flags.add(rule.id);
    const fallback = stage === 'mcp' || allowsEgress ? policy.default_verdict : 'allow';
    findings.push({ verdict: first?.verdict ?? fallback, stage, rule: first?.id });
    if (findings.at(-1).verdict === 'deny') break;
  }
  const [strictest] = ['deny', 'pending_approval', 'sanitize', 'audit', 'allow'].flatMap((verdict) =>
    findings.filter((finding) => finding.verdict === verdict),
  );
  const verdict = policy.shadow_mode && strictest.verdict !== 'allow' ? 'audit' : strictest.verdict;
  return { ...strictest, verdict, flags: [...flags], cap: cap?.id };
}
