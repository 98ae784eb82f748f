import type { Rule } from '../firewall/schema.ts';
import { onRisks } from './on-risks.ts';

const ASK = 'If it is really needed, ask your user to run it.';

export const DESTRUCTIVE_SHELL_RULES: Rule[] = [
  onRisks('destructive shell: rm -rf', 'deny', ['forced_delete'], `"rm -rf" is not allowed here. ${ASK}`),
  onRisks(
    'destructive shell: root or home folder',
    'deny',
    ['wipes_root'],
    `This would ruin the whole root or home folder. ${ASK}`,
  ),
  onRisks('destructive shell: disks', 'deny', ['writes_disk'], `This would overwrite a disk. ${ASK}`),
  onRisks(
    'destructive shell: shutdown or fork bomb',
    'deny',
    ['stops_machine'],
    `This would stop the machine. ${ASK}`,
  ),
  onRisks(
    'destructive shell: too long to read',
    'deny',
    ['too_complex'],
    'The command is too long or too deeply nested to check. Split it up.',
  ),
];
