const ANY = Symbol('any key');

/** Keys, or `ANY` for `*`. Lists have no step of their own: a path applies to each of their items. */
export type Path = readonly (string | typeof ANY)[];

/** `{{path}}` in the text of guidance. */
export const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

export const PATH_HINT = 'write a name, a.b, cards[*].number, *.token or ["a.b"]';

const STEP = /\.([^.[\]*"]+)|(\.\*)|\[\*\]|\["([^"]+)"\]/gy;
const MAX_STEPS = 64;

export function readPath(written: string): Path | undefined {
  const text = written.replace(/^\$(?=[.[])/, '').replace(/^(?![.[])/, '.');
  const steps = [...text.matchAll(STEP)];
  if (steps.length > MAX_STEPS || steps.map(([step]) => step).join('') !== text) return undefined;
  const path = steps.flatMap(([, key, any, quoted]) => (any ? ANY : (key ?? quoted ?? [])));
  return path.length > 0 ? path : undefined;
}

/** A node in the tree of a set of paths. */
export class Branch {
  ends = false;
  any?: Branch;
  readonly keys = new Map<string, Branch>();

  /** `paths` have been checked. */
  static of(paths: readonly string[]): Branch[] {
    const root = new Branch();
    for (const path of paths) {
      const last = (readPath(path) ?? []).reduce((branch, step) => branch.grow(step), root);
      last.ends = true;
    }
    return paths.length > 0 ? [root] : [];
  }

  grow(step: Path[number]): Branch {
    if (step === ANY) return (this.any ??= new Branch());
    const next = this.keys.get(step) ?? new Branch();
    this.keys.set(step, next);
    return next;
  }
}

const NONE: readonly Branch[] = [];

export function underKey(branches: readonly Branch[], key: string): readonly Branch[] {
  let under: Branch[] | undefined;
  for (const { keys, any } of branches) {
    const named = keys.get(key);
    if (named) (under ??= []).push(named);
    if (any) (under ??= []).push(any);
  }
  return under ?? NONE;
}

/** A `*` may stand for the items of a list too. */
export function underItems(branches: readonly Branch[]): readonly Branch[] {
  return branches.some(({ any }) => any)
    ? [...new Set(branches.flatMap((one) => [one, one.any ?? one]))]
    : branches;
}

export function anyEnds(branches: readonly Branch[]): boolean {
  return branches.some(({ ends }) => ends);
}
