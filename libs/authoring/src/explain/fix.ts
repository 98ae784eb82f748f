import type { AuditEvent } from '#events';
import {
  type Call,
  compileContext,
  compilePolicy,
  type Decision,
  decideResult,
  dryRun,
  flowStateOf,
  type Stage,
  toCents,
  VERDICTS,
} from '#policy';
import { constraintOf } from '#refusal';
import type { SentCall, ToolCatalog } from '../tool-catalog.ts';
import type { Change, RuleSet } from './change.ts';
import { addCapability, undeny, widenCapability } from './context-exception.ts';
import { exemptCall, raiseCap } from './rule-exception.ts';
import type { Fix } from './schema.ts';
import { toYaml } from './yaml.ts';

/** A refused call, and what the evaluator needs to decide it again. */
export interface Replay {
  event: AuditEvent;
  rules: RuleSet;
  /** The config files that own them. */
  files: { context?: string; policy?: string };
  catalog: ToolCatalog;
  /** At stage `result`, `args` is the result. */
  sent: SentCall;
  labels: string[];
  /** In microcents. */
  spent: number;
  resolve: (names: readonly string[]) => Promise<Call['addresses']>;
}

type Outcome = Pick<Decision, 'verdict' | 'refusal' | 'rule' | 'stage'>;

const MAX_CHANGES = 8;

/** Changes the rules until the evaluator lets the call through. Gives the reason if it cannot. */
export async function findFix(replay: Replay): Promise<Fix | string> {
  const { event, catalog, sent } = replay;
  if (sent.tool.includes('*')) return 'No pattern can name this tool alone.';
  const stage = stageOf(event);
  const call = catalog.prepare({ ...sent, stage });
  if (event.rule_id !== undefined) call.completes = [event.rule_id];

  const changes: Change[] = [];
  for (let { rules } = replay; changes.length <= MAX_CHANGES;) {
    const outcome = await decideAgain(replay, rules, stage, call);
    if (VERDICTS[outcome.verdict].effect === 'run') {
      if (changes.length > 0)
        return describe(replay, changes, testOf(replay, rules, stage, call, outcome), outcome);
      return `With these arguments, the call gets ${outcome.verdict} now. The rules have changed, or the refusal depended on other arguments, on the call's folder or on a link on disk.`;
    }
    const change = changeFor(replay, rules, call, outcome);
    if (!change) return `No exception lets this call through. ${outcome.refusal?.message ?? ''}`.trim();
    changes.push(change);
    rules = change.after;
  }
  return `No exception of up to ${MAX_CHANGES} changes lets this call through.`;
}

/** Destinations are decided together with the call, whether it runs or a model has only emitted it. */
function stageOf({ stage, door }: AuditEvent): Stage {
  if (stage === 'inbound' || stage === 'result') return stage;
  return door === 'llm' ? 'response' : 'mcp';
}

async function decideAgain(replay: Replay, rules: RuleSet, stage: Stage, call: Call): Promise<Outcome> {
  const policy = rules.policy && compilePolicy(rules.policy);
  if (stage === 'result') return decideResult(policy, call, call.args);
  const compiled = { context: compileContext(rules.context), policy };
  const state = { spent: replay.spent, flow: flowStateOf({ session_has: replay.labels }) };
  const decision = dryRun(compiled, stage, call, state);
  if (decision.refusal || decision.unresolved.length === 0) return decision;
  call.addresses = await replay.resolve(decision.unresolved);
  return dryRun(compiled, stage, call, state);
}

function changeFor({ catalog, spent }: Replay, rules: RuleSet, call: Call, outcome: Outcome) {
  const { refusal, rule, stage } = outcome;
  if (refusal?.name === 'POLICY_VIOLATION_TOOL_DENIED') return undeny(rules, call.tool, catalog.pinned());
  if (refusal?.name === 'POLICY_VIOLATION_NO_MATCHING_CAPABILITY') return addCapability(rules, call.tool);
  if (refusal?.name === 'COST_CAP_EXCEEDED') return raiseCap(rules, rule?.id, spent + (call.microcents ?? 0));
  if (refusal && constraintOf(refusal.code)) return widenCapability(rules, call);
  return stage && exemptCall(rules, call, outcome);
}

function describe({ files }: Replay, changes: Change[], test: object, { verdict }: Outcome): Fix {
  const number = (at: number) => (changes.length > 1 ? `${at + 1}. ` : '');
  return {
    summary: changes.map(({ summary }, at) => number(at) + summary).join('\n'),
    yaml: changes
      .map(
        ({ of, written }, at) =>
          (number(at) && `# ${at + 1}.\n`) + toYaml(written, { forConfig: files[of] !== undefined }),
      )
      .join(''),
    verdict,
    test: toYaml(test),
  };
}

/** What no config file holds is written out in the test, with the change made. */
function testOf(
  replay: Replay,
  { context, policy }: RuleSet,
  stage: Stage,
  call: Call,
  { verdict }: Outcome,
) {
  const { event, files, sent, labels, spent } = replay;
  const { args, cwd, destination, cost_cents } = sent;
  const spend = spent > 0 && stage !== 'result' ? toCents(spent + (call.microcents ?? 0)) : undefined;
  const written = policy && {
    default_verdict: policy.default_verdict,
    shadow_mode: policy.shadow_mode,
    known_targets: policy.known_targets ?? undefined,
    rules: policy.rules.map((rule) => ({ ...rule, id: undefined })),
  };
  const tested = {
    ...(stage === 'result'
      ? { result: args }
      : { args, stage: stage === 'mcp' && !spend ? undefined : stage }),
    cwd,
    destination,
    cost_cents,
    spend_cents: spend,
    addresses: call.addresses && Object.fromEntries(call.addresses),
    is: verdict,
  };
  const each = {
    name: `${call.tool} is let through`,
    context: files.context ? context.name : { ...context, policy: undefined },
    policy: files.policy ? policy?.name : written,
    tool: call.tool,
    session_has: labels.length > 0 ? labels : undefined,
    calls: [tested],
  };
  const workspace = event.workspace === 'default' ? undefined : event.workspace;
  return { config: files.context ?? files.policy, workspace, cases: [each] };
}
