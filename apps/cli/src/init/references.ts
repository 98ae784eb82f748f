import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';

const REFERENCE = /\$\{(?:([^{}$]*)\})?/g;
const VARIABLE = /^(env:)?([A-Za-z_]\w*)(?::-(.*))?$/s;

/**
 * How a client writes a variable: `${env:NAME}` in editors, `${NAME}` in Claude Code, `$NAME` too in Gemini CLI and
 * Copilot, `{env:NAME}` in opencode, and not at all in Codex.
 */
export type Syntax = 'editor' | 'braces' | 'shell' | 'opencode' | 'none';

/** A text that the config file takes as it stands. */
export const literal = (text: string) => text.replaceAll('${', () => '$${');

/** Rewrites the `${...}` of MCP clients in the config file's terms, and notes which variables that takes. */
export class References {
  readonly variables = new Set<string>();
  readonly #fixed: Map<string, string>;

  constructor(
    private readonly project: string,
    private readonly syntax: Syntax,
  ) {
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
    if (this.syntax === 'none') return literal(text);
    if (this.syntax === 'opencode') return this.#opencode(text);
    const braced =
      this.syntax === 'shell'
        ? text.replace(/\$([A-Za-z_]\w*)/g, (match, name: string) =>
            this.#isVariable(name, own) ? `\${${name}}` : match,
          )
        : text;
    return braced.replace(REFERENCE, (match, inside: string = '') => {
      const fixed = this.#fixed.get(inside);
      if (fixed !== undefined) return literal(fixed);
      // The editor would have asked for this value.
      if (/^input:./.test(inside)) {
        return this.variable(inside.slice(6).replace(/\W/g, '_').replace(/^\d/, '_$&').toUpperCase());
      }
      const [, marked, name, fallback] = VARIABLE.exec(inside) ?? [];
      if (name === undefined) return literal(match);
      if (fallback !== undefined) return process.env[name] ? this.variable(name) : fallback;
      return marked || this.#isVariable(name, own) ? this.variable(name) : literal(match);
    });
  }

  /** A client that expands plain names leaves one that is not set as it is written. */
  #isVariable(name: string, own: readonly string[]): boolean {
    if (this.syntax !== 'editor' && process.env[name] !== undefined) return true;
    return name === name.toUpperCase() && !own.includes(name);
  }

  #opencode(text: string): string {
    return text.replace(
      /\{env:([A-Za-z_]\w*)\}|\{file:([^}]+)\}|\$\{(?!env:|file:)/g,
      (match, name?: string, file?: string) => {
        if (name) return this.variable(name);
        return file ? `\${file:${resolve(this.project, file.replace(/^~(?=\/)/, homedir))}}` : literal(match);
      },
    );
  }

  variable(name: string): string {
    this.variables.add(name);
    return `\${${name}}`;
  }
}
