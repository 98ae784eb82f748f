import {
  type Checkpoint,
  digestOf,
  statementProblem,
  EMPTY_HEAD,
  type Head,
  headAfter,
  type Statement,
  type Trust,
} from './checkpoint.ts';
import type { Line, Row } from './lines.ts';

const MAX_LISTED = 20;

/** The first row that cannot be trusted. All before it can. */
export interface Fault {
  seq: number;
  problem: string;
}

export interface Findings {
  events: number;
  /** The last row that was found good. */
  last: number;
  /** Retention's signed statement that it removed the rows up to `last`. */
  removed?: { last: number; time: string; retention_days: number };
  /** The first few keys that signed. */
  keys: string[];
  /** The first few rows where a writer began anew, since it did not know the key of the checkpoint before. */
  restarts: number[];
}

/** Follows one workspace's trail line by line, holding one checkpoint at a time. It is done at its first fault. */
export class ChainVerifier {
  readonly findings: Findings = { events: 0, last: 0, keys: [], restarts: [] };
  #head = EMPTY_HEAD;
  #open?: Checkpoint;

  /** `kept` is the head of a checkpoint that was kept elsewhere: the trail must pass through it. */
  constructor(
    private readonly workspace: string,
    private readonly trust: Trust,
    private readonly kept?: Head,
  ) {}

  get head(): Head {
    return this.#head;
  }

  take(line: Line): Fault | undefined {
    if (line.kind === 'event') return this.#takeRow(line);
    if (line.kind === 'checkpoint' || line.kind === 'cut')
      return this.#unfinished() ?? this.#takeStatement(line);
    return this.#fault('a line that is neither an event nor a checkpoint stands in its place');
  }

  finish(): Fault | undefined {
    const short = this.kept && this.kept.last > this.findings.last;
    if (short) return this.#fault(`it is missing: the kept checkpoint shows rows up to ${this.kept.last}`);
    return this.#unfinished();
  }

  #takeStatement(statement: Statement): Fault | undefined {
    const { findings } = this;
    const head = headAfter(statement);
    const problem = statementProblem(statement, this.workspace, this.trust);
    if (problem)
      return this.#fault(`the ${statement.kind} for the rows from here to ${head.last} ${problem}`);

    if (statement.kind === 'cut') {
      if (findings.last > 0) return this.#fault('a cut stands in the middle of the trail');
    } else if (statement.first !== findings.last + 1) {
      return this.#fault(`it is missing: the next checkpoint starts at row ${statement.first}`);
    } else if (statement.previous === null) {
      if (findings.last > 0) note(findings.restarts, statement.first);
    } else if (statement.previous !== this.#head.hash) {
      return this.#fault('its checkpoint follows another history than the rows before it');
    }
    if (this.#divergesFromKept(statement, head)) {
      return this.#fault('the trail does not lead to the kept checkpoint: it was rewritten here or before');
    }

    this.#head = head;
    note(findings.keys, statement.key);
    if (statement.kind === 'checkpoint') this.#open = statement;
    else {
      findings.last = statement.last;
      findings.removed = {
        last: statement.last,
        time: statement.time,
        retention_days: statement.retention_days,
      };
    }
    return undefined;
  }

  #divergesFromKept({ kind }: Statement, head: Head): boolean {
    const { kept } = this;
    if (!kept || kept.last <= this.#head.last || kept.last > head.last) return false;
    return kept.last === head.last ? kept.hash !== head.hash : kind === 'checkpoint';
  }

  #takeRow({ seq, body, altered }: Row): Fault | undefined {
    const due = this.findings.last + 1;
    if (seq > due) return this.#fault(`it was removed or moved: row ${seq} stands in its place`);
    if (seq < due) return this.#fault(`an extra row, numbered ${seq}, was inserted before it`);
    const open = this.#open;
    if (!open || seq > this.#head.last) return this.#fault('no checkpoint signs it');

    const digest = digestOf(body);
    if (digest !== open.digests[seq - open.first]) {
      const at = open.digests.indexOf(digest);
      return this.#fault(
        at === -1
          ? 'it is not the event that was signed: it was changed, inserted or moved here'
          : `it holds the event that was signed as row ${open.first + at}`,
      );
    }
    if (altered) return this.#fault(`the table's search columns do not agree with the event: ${altered}`);
    this.findings.last = seq;
    this.findings.events++;
    return undefined;
  }

  #unfinished(): Fault | undefined {
    return this.findings.last < this.#head.last ? this.#fault('it was removed or moved') : undefined;
  }

  #fault(problem: string): Fault {
    return { seq: this.findings.last + 1, problem };
  }
}

function note<Item>(list: Item[], item: Item): void {
  if (list.length < MAX_LISTED && !list.includes(item)) list.push(item);
}
