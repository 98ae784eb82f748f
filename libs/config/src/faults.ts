export type Path = readonly (string | number)[];

/** A fault before it has been given its place in the file. */
export interface UnplacedFault {
  path: Path;
  message: string;
  isWrongType?: boolean;
}

export interface Fault {
  file: string;
  line: number;
  column: number;
  /** Such as `contexts[0].policy`; empty when the fault is the whole file's. */
  path: string;
  message: string;
}

/** Every fault of a config file. The message is ready to print, and holds no expanded value. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
  readonly faults: readonly Fault[];

  constructor(faults: readonly Fault[]) {
    const sorted = faults.toSorted((a, b) => a.line - b.line || a.column - b.column);
    super(sorted.map(printFault).join('\n'));
    this.faults = sorted;
  }
}

export function printFault({ file, line, column, path, message }: Fault): string {
  const text = `${file}:${line}:${column}: ${path && `${path}: `}${message}`;
  // Keys come from the file, and must not drive the terminal or hide in it.
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export function printPath(path: Path): string {
  const steps = path.map((key) =>
    typeof key === 'string' && /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return steps.join('').replace(/^\./, '');
}
