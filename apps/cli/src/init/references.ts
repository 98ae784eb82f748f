import { homedir } from 'node:os';
import { basename, sep } from 'node:path';

const REFERENCE = /\$\{(?:([^{}$]*)\})?/g;
const VARIABLE = /^(env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;

/** A text that the config file takes as it stands. */
export const literal = (text: string) => text.replaceAll('${', () => '$${');

/** Rewrites the `${...}` of MCP clients in the config file's terms, and notes which variables that takes. */
export class References {
  readonly variables = new Set<string>();
  readonly #fixed: Map<string, string>;

  constructor(project: string) {
    this.#fixed = new Map([
      ['workspaceFolder', project],
      ['workspaceRoot', project],
      ['workspaceFolderBasename', basename(project)],
      ['userHome', homedir()],
      ['pathSeparator', sep],
      ['/', sep],
    ]);
  }

  /** `own` are variables that the server is given. A plain `${NAME}` of those is left for it to expand. */
  translate(text: string, own: readonly string[] = []): string {
    return text.replace(REFERENCE, (match, inside: string = '') => {
      const fixed = this.#fixed.get(inside);
      if (fixed !== undefined) return literal(fixed);
      // The editor would have asked for this value.
      if (/^input:./.test(inside)) {
        return this.#variable(inside.slice(6).replace(/\W/g, '_').replace(/^\d/, '_$&').toUpperCase());
      }
      const [, marked, name, fallback] = VARIABLE.exec(inside) ?? [];
      if (name === undefined) return literal(match);
      if (fallback !== undefined) return process.env[name] ? this.#variable(name) : fallback;
      const isVariable = marked || (name === name.toUpperCase() && !own.includes(name));
      return isVariable ? this.#variable(name) : literal(match);
    });
  }

  #variable(name: string): string {
    this.variables.add(name);
    return `\${${name}}`;
  }
}
