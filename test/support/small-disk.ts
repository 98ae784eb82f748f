import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './folders.ts';

/** A file system of its own, in memory. */
export function smallDisk(megabytes) {
  const folder = tempFolder();
  const options = `size=${megabytes * 1e6},mode=700`;
  execFileSync('mount', ['-t', 'tmpfs', '-o', options, 'tmpfs', folder], { stdio: 'pipe' });
  const filler = join(folder, 'filler');
  return {
    folder,
    fill: () => spawnSync('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M']),
    free: () => rmSync(filler),
    remove: () => execFileSync('umount', ['--lazy', folder]),
  };
}

/** Mounting needs root on Linux, and a container may forbid it even then. */
export const canMount = (() => {
  try {
    smallDisk(1).remove();
    return true;
  } catch {
    return false;
  }
})();
