import { say } from '../failure.ts';
import { askControl, type Control } from './api.ts';
import { printable } from './terminal.ts';

interface Halt {
  halted: boolean;
  connector?: string;
  session_id?: string;
  reason?: string;
}

type Halts = { items: (Halt & { actor: string; since: string })[]; next_cursor: string | null };

export async function setHalt(control: Control, halt: Halt, json = false): Promise<void> {
  const reply = await askControl<Halt>(control, '/halt', 'PUT', halt);
  console.log(
    printable(json ? JSON.stringify(reply) : `${halt.halted ? 'halted' : 'resumed'} ${targetOf(reply)}`),
  );
  if (halt.halted) return;
  const { items } = await askControl<Halts>(control, '/halt?limit=1');
  if (items.length > 0) say('other halts are still in force: `callward halt --list` shows them');
}

export async function printHalts(control: Control, json = false): Promise<void> {
  for (let query = ''; ;) {
    const { items, next_cursor } = await askControl<Halts>(control, `/halt${query}`);
    for (const halt of items) {
      const words = [halt.since, targetOf(halt), `by ${halt.actor}`, halt.reason].filter(Boolean);
      console.log(printable(json ? JSON.stringify(halt) : words.join('  ')));
    }
    if (next_cursor === null) return;
    query = `?cursor=${next_cursor}`;
  }
}

function targetOf({ connector, session_id }: Halt): string {
  if (session_id !== undefined) return `session ${session_id}`;
  return connector === undefined ? 'the workspace' : `connector ${connector}`;
}
