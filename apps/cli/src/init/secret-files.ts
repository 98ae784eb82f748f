import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { secretsInSetting } from '#redaction';
import { messageOf, UsageError } from '../failure.ts';
import { prepareDataDir, writePrivate } from '../stack/data-dir.ts';
import type { Imported } from './import-server.ts';

type Connector = Imported['connector'];

const VARIABLE = /((?<!\$)\$\{\w+\})/;

/** Moves the secrets of imported servers to files in the data folder, so that the config file can be committed. */
export class SecretFiles {
  /** Each import has its own, since projects share a data folder. */
  readonly folder: string;
  readonly #values = new Map<string, string>();

  constructor(
    private readonly dataDir: string,
    private readonly project: string,
  ) {
    this.folder = resolve(
      dataDir,
      'secrets',
      `${fileName(basename(project))}-${randomBytes(4).toString('hex')}`,
    );
  }

  get count(): number {
    return this.#values.size;
  }

  /** The connector with `${file:PATH}` in place of each secret. Nothing is written until `save`. */
  extract(server: string, connector: Connector): Connector {
    const { url, args, env, headers } = connector;
    const named = (values?: Record<string, string>) =>
      values &&
      Object.fromEntries(
        Object.entries(values).map(([name, text]) => [name, this.#refer(server, name, text)]),
      );
    const optionBefore = (at: number) => /^-[\w-]+$/.exec(args?.[at - 1] ?? '')?.[0] ?? 'argument';
    return {
      ...connector,
      url: url && this.#refer(server, 'url', url),
      args: args?.map((text, at) =>
        this.#refer(server, text.startsWith('--') ? 'argument' : optionBefore(at), text),
      ),
      env: named(env),
      headers: named(headers),
    };
  }

  save(): void {
    if (this.count === 0) return;
    if (/[{}]/.test(this.folder))
      throw new UsageError(`cannot refer to ${this.folder}: its path has a brace`);
    prepareDataDir(this.dataDir);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      // The data folder may itself be inside a repository.
      writePrivate(join(this.folder, '.gitignore'), '*\n');
      for (const [file, value] of this.#values) writePrivate(file, `${value}\n`);
    } catch (error) {
      throw new UsageError(`cannot keep secrets in ${this.folder}: ${messageOf(error)}`);
    }
  }

  // Only the secret moves: a file's whole text is masked in results, where a host or a user name must still show.
  #refer(server: string, name: string, text: string): string {
    if (this.#isPath(text)) return text;
    let written = '';
    let copied = 0;
    for (const [start, end] of secretsInSetting(name, text)) {
      const parts = text.slice(start, end).split(VARIABLE);
      const kept = parts.map((part, at) => {
        const isBetweenVariables = parts.length > 1 && !/\w{8}/.test(part);
        if (at % 2 === 1 || isBetweenVariables || this.#isPath(part)) return part;
        return `\${file:${this.#keep(fileName(`${server}.${name}`), part.replaceAll('$${', '${'))}}`;
      });
      written += text.slice(copied, start) + kept.join('');
      copied = end;
    }
    return written + text.slice(copied);
  }

  #isPath(text: string): boolean {
    return /[/\\.]/.test(text) && existsSync(resolve(this.project, text));
  }

  #keep(name: string, value: string): string {
    let file = join(this.folder, name);
    for (let count = 2; this.#values.has(file); count++) file = join(this.folder, `${name}-${count}`);
    this.#values.set(file, value);
    return file;
  }
}

/** In lower case, since some disks do not tell `Token` from `TOKEN`. */
function fileName(text: string): string {
  return text
    .toLowerCase()
    .replace(/\.-+/, '.')
    .replace(/[^\w.-]/g, '_')
    .slice(0, 100);
}
