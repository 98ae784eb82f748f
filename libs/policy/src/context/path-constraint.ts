import { Refusal } from '#refusal';
import { Fault, valid } from '../validation.ts';
import { type Constraint, needsNothing, nothingToCheck } from './constraint.ts';
import { pathsIn } from './path-arguments.ts';
import { readPathGlob } from './path-glob.ts';
import { normalisePath, readFolder } from './path.ts';
import type { Capability } from './schema.ts';

export function pathConstraint(capability: Capability): Constraint | undefined {
  const { path_allowlist, path_denylist, path_base, path_args } = capability;
  if (!path_allowlist && !path_denylist) return undefined;
  const base = path_base === undefined ? undefined : valid(readFolder(path_base));
  const allowed = path_allowlist?.map((entry) => valid(readFolder(entry)));
  const denied = path_denylist?.map((entry) => valid(readPathGlob(entry))) ?? [];

  function faultOf(written: string): string | undefined {
    const path = normalisePath(written, base);
    if (path instanceof Fault) return path.message;
    if (allowed && !allowed.some((folder) => path.startsWith(folder)))
      return 'is outside the allowed folders';
    return denied.some((glob) => glob.test(path)) ? 'is on the deny list' : undefined;
  }

  return (args, call) => {
    const paths = pathsIn(args, path_args);
    if (paths.length === 0 && !needsNothing(call, path_args))
      return refuse(nothingToCheck('path', 'path_args'));
    for (const path of paths) {
      const fault =
        typeof path === 'string' ? readingsOf(path).map(faultOf).find(Boolean) : 'is not a string';
      if (fault) return refuse(`A path in the call ${fault}.`);
    }
    return undefined;
  };
}

function refuse(message: string): Refusal {
  return new Refusal('POLICY_VIOLATION_PATH_NOT_ALLOWED', message);
}

// Some tools trim a path or drop quotes around it, and some take a backslash for a slash. Each reading must pass.
function readingsOf(path: string): string[] {
  if (!/\\|^[\s"']|[\s"']$/.test(path)) return [path];
  const readings = [path, path.trim().replace(/^["']|["']$/g, '')];
  return path.startsWith('\\') ? readings : readings.flatMap((one) => [one, one.replaceAll('\\', '/')]);
}
