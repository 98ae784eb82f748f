import type { Place, Reading } from './reading.ts';

const CODEX_HEADER = /^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
const DIFF_HEADER =
  /^--- ([^\t\r\n]+)[^\n]*\n\+\+\+ ([^\t\r\n]+)|^(?:rename|copy) from (.+)\r?\n(?:rename|copy) to (.+)$/gm;

/** Reads the file headers of a unified diff, or of a patch in the form of Codex's `apply_patch`. */
export function readPatch(patch: string, reading: Reading, place: Place): void {
  const change = (path: string, deletes = false, replaces = false) =>
    reading.addPath(path.trim(), deletes ? 'delete' : 'write', place, { from: 'patch', replaces });
  const read = (path: string) => {
    if (reading.addPath(path.trim(), 'read', place, { from: 'patch' })) reading.addRisk('reads_credentials');
  };
  let previous = '';
  for (const [, verb, path = ''] of patch.matchAll(CODEX_HEADER)) {
    if (verb === 'Move to') read(previous);
    change((previous = path), verb === 'Delete File', verb === 'Add File');
  }
  for (const [, before = '', after = '', source, copy = ''] of patch.matchAll(DIFF_HEADER)) {
    if (source) {
      read(source);
      change(copy);
    } else if (after === '/dev/null') change(withoutPrefix(before), true);
    else change(withoutPrefix(after));
  }
}

function withoutPrefix(path: string): string {
  return path.replace(/^"|"$/g, '').replace(/^[ab]\//, '');
}
