import { Refusal } from '#refusal';
import { type Action, UNKNOWN } from '../action/action.ts';
import { actionOf } from '../action/read.ts';
import type { Call } from '../call/call.ts';
import { Fault, valid } from '../validation.ts';
import { type Constraint, needsNothing, nothingToCheck } from './constraint.ts';
import { pathsIn } from './path-arguments.ts';
import { PathLists } from './path-lists.ts';
import { normalisePath, readFolder } from './path.ts';
import type { Capability } from './schema.ts';

export function pathConstraint(capability: Capability): Constraint | undefined {
  const { path_allowlist, path_denylist, path_base, path_args } = capability;
  if (!path_allowlist && !path_denylist) return undefined;
  const ownBase = path_base === undefined ? undefined : valid(readFolder(path_base));
  const lists = new PathLists(capability);

  /** The folder that the agent names, or else the operator's. Only a deny list makes do with a guess. */
  function baseOf({ cwd, cwdIsGuess }: Call): string | undefined {
    if (cwd === undefined || (cwdIsGuess && (ownBase || path_allowlist))) return ownBase;
    const base = normalisePath(cwd);
    return base instanceof Fault ? undefined : base;
  }

  function faultOf(written: string, base: string | undefined, call: Call): string | undefined {
    const path = normalisePath(written, base);
    return path instanceof Fault ? path.message : lists.faultOf(path, call);
  }

  /** In shell lines and patches. An allowlist refuses what cannot be read, and a deny list checks the rest. */
  function faultInside(
    { paths, programs, unread }: Action,
    base: string | undefined,
    call: Call,
  ): string | undefined {
    if (path_allowlist && (unread.has('line') || unread.has('path') || unread.has('program')))
      return 'cannot be read; write it out, with no variable or substitution';
    const written = paths.filter(({ from }) => from !== 'argument').map(({ path }) => path);
    // A command acts on its folder, even if it names no file.
    if (programs.length > 0 && base !== undefined) written.push(base);
    for (const path of written) {
      const known = path_allowlist ? path : path.replaceAll(UNKNOWN, '_').replace(/^(?!\/|[a-z]:\/)/i, '/');
      const fault = faultOf(known, undefined, call) ?? lists.faultOfGlob(`${known}/`);
      if (fault) return fault;
    }
    return undefined;
  }

  return (args, call, named) => {
    const base = baseOf(call);
    const paths = pathsIn(args, path_args);
    for (const path of paths) {
      const fault =
        typeof path === 'string'
          ? readingsOf(path)
              .map((one) => faultOf(one, base, call))
              .find(Boolean)
          : 'is not a string';
      if (fault) return refuse(`A path in the call ${fault}.`);
    }
    let found = paths.length;
    if (!path_args) {
      const cwd = base && (base.slice(0, -1) || '/');
      const action = actionOf(cwd === call.cwd ? call : { ...call, cwd }, args, named);
      const fault = faultInside(action, base, call);
      if (fault) return refuse(`A path in the call ${fault}.`);
      found += action.programs.length + action.paths.filter(({ from }) => from === 'patch').length;
    }
    return found > 0 || needsNothing(call, path_args)
      ? undefined
      : refuse(nothingToCheck('path', 'path_args'));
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
