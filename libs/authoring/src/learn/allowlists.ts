import { type Call, compileContext, contextSchema, decide, type SecurityContext, usesOf } from '#policy';

type Capability = SecurityContext['capabilities'][number];
type Uses = ReturnType<typeof usesOf>;

/** Past this a list is of no use to the person who must review it. */
const MAX_ENTRIES = 1000;

/** One kind of constraint: what a call uses of it, and the fields that allow just those entries. */
interface Kind {
  noun: string;
  entriesOf(uses: Uses): string[];
  fieldsFor(entries: string[]): Partial<Capability>;
}

export const KINDS: Kind[] = [
  {
    noun: 'path',
    entriesOf: ({ paths }) => paths,
    fieldsFor: (paths) => ({ path_allowlist: outermost(paths) }),
  },
  { noun: 'host', entriesOf: ({ hosts }) => hosts, fieldsFor: (hosts) => ({ domain_allowlist: hosts }) },
  {
    noun: 'command',
    // A first argument that is a plain word is taken for a subcommand.
    entriesOf: ({ programs }) =>
      programs.map(([name, first = '']) => JSON.stringify([name, /^[a-z][\w:-]*$/.test(first) ? first : ''])),
    fieldsFor: commandFields,
  },
];

/** One constraint of one tool, as it grows with each call. */
export class Allowlist {
  readonly #entries = new Set<string>();
  #obstacle: string | undefined;

  constructor(private readonly kind: Kind) {}

  add(call: Call, uses: Uses): void {
    const { noun } = this.kind;
    const own = this.kind.entriesOf(uses);
    if (this.#entries.size <= MAX_ENTRIES) for (const entry of own) this.#entries.add(entry);
    if (this.#obstacle) return;
    // Adding entries never refuses an earlier call, so only this call needs checking.
    if (!allows(this.kind.fieldsFor(own), call)) {
      this.#obstacle =
        own.length > 0 ? `a call has a ${noun} that no list can allow` : `a call has no ${noun}`;
    } else if (this.#entries.size > MAX_ENTRIES) this.#obstacle = `there are more than ${MAX_ENTRIES}`;
  }

  get fields(): Partial<Capability> {
    return this.#obstacle || this.#entries.size === 0 ? {} : this.kind.fieldsFor([...this.#entries].sort());
  }

  /** Why this constraint could not be learnt for the tool. */
  get note(): string | undefined {
    return this.#obstacle && this.#entries.size > 0
      ? `any ${this.kind.noun} is allowed, since ${this.#obstacle}`
      : undefined;
  }
}

function allows(fields: Partial<Capability>, call: Call): boolean {
  const { data } = contextSchema.safeParse({
    name: 'learnt',
    capabilities: [{ tool_pattern: '*', ...fields }],
  });
  return data !== undefined && !decide(compileContext(data), undefined, call).refusal;
}

/** An entry allows all that is under it. */
function outermost(paths: string[]): string[] {
  const kept: string[] = [];
  for (const path of paths.toSorted()) if (!path.startsWith(kept.at(-1) ?? '\0')) kept.push(path);
  return kept.map((path) => path.replace(/(?<=[^:])\/$/, ''));
}

function commandFields(entries: string[]): Partial<Capability> {
  const firsts = new Map<string, string[]>();
  for (const [name, first] of entries.map((entry) => JSON.parse(entry) as [string, string])) {
    firsts.set(name, [...(firsts.get(name) ?? []), first]);
  }
  const narrowed = [...firsts].filter(([, words]) => !words.includes(''));
  return {
    command_allowlist: [...firsts.keys()],
    ...(narrowed.length > 0 && { subcommand_allowlist: Object.fromEntries(narrowed) }),
  };
}
