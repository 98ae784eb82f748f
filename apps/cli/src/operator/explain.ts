import { text as readText } from 'node:stream/consumers';
import { causeOf, type Explanation } from '#authoring';
import { isJsonObject, type JsonObject, parseJson } from '#json';
import { callIdIn, codeIn } from '#refusal';
import { messageOf, UsageError } from '../failure.ts';
import { printJson } from '../policy/output.ts';
import { locateCallward } from '../stack/locate.ts';
import { askControl } from './api.ts';
import { printable } from './terminal.ts';

export interface ExplainFlags {
  args?: string;
  cwd?: string;
  dataDir?: string;
  json?: true;
}

export async function explain(words: string[], { args, cwd, dataDir, json }: ExplainFlags): Promise<void> {
  const given = args === undefined ? undefined : readArguments(args);
  if (words.length === 0 && process.stdin.isTTY) console.error('Paste the refusal, then press Ctrl-D.');
  const text = words.length > 0 ? words.join(' ') : await readText(process.stdin);
  const call = callIdIn(text);
  if (call === undefined) return explainCode(text, json);
  const request = { call, args: given, cwd };
  const found = await askControl<Explanation>(locateCallward(dataDir), '/firewall/explain', 'POST', request);
  if (json) printJson(found);
  else for (const line of linesOf(found)) console.log(printable(line));
}

/** A refusal that was not recorded as a call, such as one for overload, has only its code. */
function explainCode(text: string, json = false): void {
  const code = codeIn(text);
  const known = code === undefined ? undefined : causeOf(code);
  if (!known?.cause) throw new UsageError('the text has no call_id, and no error code from 2000 up');
  if (json) printJson(known);
  else console.log(`${known.name} (${code})\n${known.cause}\n${known.advice}`);
}

function readArguments(text: string): JsonObject {
  let value;
  try {
    value = parseJson(text);
  } catch (error) {
    throw new UsageError(`--args is not JSON: ${messageOf(error)}`);
  }
  if (!isJsonObject(value)) throw new UsageError('--args must be a JSON object, such as {"path": "/a"}');
  return value;
}

function linesOf(explanation: Explanation): string[] {
  const { outcome, name, code, cause, advice, event, decided_by, labels, fix, needs_args, notes } =
    explanation;
  const block = (text: string) =>
    text
      .trimEnd()
      .split('\n')
      .map((line) => `  ${line}`);
  const lines = [
    `${event.tool_name ?? 'The request'} was ${outcome}${code ? `: ${name} (${code})` : ''}`,
    `At ${event.time}, in session ${event.session_id} of ${event.sub}`,
    '',
    cause,
  ];
  if (decided_by) {
    const { kind, rule_id, field, policy, context, file, line, yaml } = decided_by;
    const what = kind === 'rule' ? `rule ${rule_id}` : (field ?? kind);
    const owner = kind === 'constraint' ? `the context "${context}"` : `the policy "${policy}"`;
    const place = file ? `${file}${line ? `:${line}` : ''}` : 'made through the API';
    lines.push('', `Decided by ${what} of ${owner} (${place}):`, ...block(yaml));
  }
  if (labels.length > 0) lines.push('', 'Labels on the conversation:');
  for (const { label, tool_name, call_id } of labels)
    lines.push(`  ${label}, from ${tool_name} (call ${call_id})`);
  if (fix) {
    lines.push('', 'To let it through:', ...fix.summary.split('\n'), ...block(fix.yaml));
    lines.push(
      '',
      `The call then gets ${fix.verdict}. A file for \`callward policy test\`:`,
      ...block(fix.test),
    );
  } else if (advice) lines.push('', advice);
  const missing = event.stage === 'result' ? 'the result' : "the call's arguments";
  if (needs_args) lines.push(`To see the narrowest exception, give ${missing}: --args '{...}'`);
  return notes.length > 0 ? [...lines, '', ...notes] : lines;
}
