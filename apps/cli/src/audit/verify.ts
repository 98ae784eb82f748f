import {
  ChainVerifier,
  statementProblem,
  type Fault,
  type Findings,
  type Head,
  headAfter,
  readLine,
  readStatement,
  type Statement,
  type Trust,
} from '#audit';
import { Failure, UsageError } from '../failure.ts';
import { printable } from '../operator/terminal.ts';
import { readText } from './files.ts';
import { headerIn, progress, textLines, type TrailFlags } from './trail.ts';
import { NO_TRUSTED_KEY, type TrustFlags, trustFrom } from './trust.ts';

export interface VerifyFlags extends TrailFlags, TrustFlags {
  checkpoint?: string;
  json?: true;
}

interface Outcome extends Findings {
  workspace: string;
  /** `line` counts in the export, from 1. */
  fault?: Fault & { line: number };
}

export async function verify(flags: VerifyFlags): Promise<void> {
  const trust = trustFrom(flags);
  const kept = flags.checkpoint === undefined ? undefined : readKept(flags.checkpoint);
  const outcome = await follow(flags, trust, kept);
  const trusted = trust !== 'any key';
  const notes = [...(outcome.fault ? [] : notesOn(outcome, kept)), ...(trusted ? [] : [NO_TRUSTED_KEY])];
  const lines = flags.json
    ? [JSON.stringify({ ok: !outcome.fault, trusted, ...outcome, notes })]
    : [verdictOn(outcome, flags), ...notes];
  for (const line of lines) console.log(printable(line));
  if (outcome.fault) process.exitCode = 1;
}

async function follow(flags: TrailFlags, trust: Trust, kept: Statement | undefined): Promise<Outcome> {
  const show = progress('verifying');
  let [workspace, number, ended] = ['', 0, false];
  let verifier: ChainVerifier | undefined;
  const outcome = ({ findings }: ChainVerifier, fault: Fault | undefined) => ({
    workspace,
    ...findings,
    fault: fault && { ...fault, line: number },
  });
  for await (const lines of textLines(flags)) {
    show(lines);
    for (const text of lines) {
      number++;
      if (text === '') continue;
      const line = readLine(text);
      if (!verifier) {
        ({ workspace } = headerIn(line));
        verifier = new ChainVerifier(workspace, trust, kept && keptHead(kept, workspace, trust));
      } else if (line.kind === 'end') {
        ended = true;
      } else {
        const fault = verifier.take(line);
        if (fault) return outcome(verifier, fault);
      }
    }
  }
  if (!verifier) throw new Failure('the export is empty');
  const cutShort = {
    seq: verifier.findings.last + 1,
    problem: 'the export stops here, without its last line',
  };
  return outcome(verifier, verifier.finish() ?? (ended ? undefined : cutShort));
}

function readKept(file: string): Statement {
  const statement = readStatement(readText(file));
  if (statement) return statement;
  throw new UsageError(`${file} is not a checkpoint: make one with \`callward audit checkpoint\``);
}

function keptHead(kept: Statement, workspace: string, trust: Trust): Head {
  const problem = statementProblem(kept, workspace, trust);
  if (problem) throw new Failure(`the kept checkpoint ${problem}`);
  return headAfter(kept);
}

function verdictOn({ workspace, events, last, fault }: Outcome, { file }: TrailFlags): string {
  if (!fault) {
    const rows = events > 0 ? `, rows ${last - events + 1} to ${last}` : '';
    return `OK: ${events} events of workspace ${workspace} are as they were signed${rows}.`;
  }
  const where = file === undefined ? '' : ` (line ${fault.line} of the file)`;
  return `FAILED: the first bad row of workspace ${workspace} is row ${fault.seq}${where}: ${fault.problem}.`;
}

function* notesOn({ removed, restarts }: Outcome, kept: Statement | undefined): Generator<string> {
  if (removed)
    yield `Retention (${removed.retention_days} days) removed rows up to ${removed.last}, at ${removed.time}.`;
  for (const seq of restarts)
    yield `The chain starts anew at row ${seq}: the writer did not know the key before it.`;
  const last = kept && headAfter(kept).last;
  if (last === undefined) yield 'Rows cut from the end would not show. To find that too, give --checkpoint.';
  else if (last < (removed?.last ?? 0))
    yield 'The kept checkpoint is older than that, so it shows nothing. Keep a newer one.';
  else yield `The trail passes through the kept checkpoint, at row ${last}.`;
}
