import type { Rule } from '../firewall/schema.ts';
import { onRisks } from './on-risks.ts';

const HOLD = 'pending_approval';

export const IRREVERSIBLE_RULES: Rule[] = [
  onRisks(
    'irreversible: disks',
    'deny',
    ['writes_disk'],
    'This would overwrite a disk. If it is really needed, ask your user to run it.',
  ),
  onRisks(
    'irreversible: files',
    HOLD,
    ['deletes_files', 'wipes_root', 'replaces_credentials'],
    'This deletes or overwrites files that a build may not be able to make again.',
  ),
  onRisks(
    'irreversible: version control',
    HOLD,
    ['discards_work', 'rewrites_history'],
    'This discards uncommitted work or rewrites shared history. A stash or a new commit would keep it.',
  ),
  onRisks(
    'irreversible: data and resources',
    HOLD,
    ['drops_data', 'deletes_resources'],
    'This drops data, or deletes cloud or cluster resources.',
  ),
  onRisks(
    'irreversible: the machine',
    HOLD,
    ['stops_machine', 'changes_system'],
    'This stops the machine, or changes its accounts, access or system files.',
  ),
  onRisks(
    'irreversible: unchecked code',
    HOLD,
    ['runs_download', 'too_complex'],
    'This runs a download, or a command too long to check. Save it to a file and read it first.',
  ),
];
