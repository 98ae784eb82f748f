import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../failure.ts';
import { connectEntry } from '../init/connect-entry.ts';
import type { Imported } from '../init/import-server.ts';
import { freeName, isOverridden } from '../init/import-servers.ts';
import { type Server, serversIn } from '../init/settings-file.ts';
import type { SettingsText } from '../init/settings-text.ts';
import { assertWritable, settingsOf, textOf } from './client-file.ts';
import type { Client } from './clients.ts';
import { addHook, hookCommand } from './hook-edits.ts';
import { importIfSame, restrictionOn } from './movable.ts';
import { moveServer, restoreServer, standingEdits } from './server-edits.ts';
import type { EditedFile, SetupRecord } from './setup-record.ts';

export interface FilePlan {
  file: string;
  client: Client;
  moves: { server: Server; connector: string }[];
}

export const digestOf = (text = '') => hash('sha256', text);

const label = ({ name, project }: Server) => JSON.stringify(name) + (project ? ` of ${project}` : '');

/** What `setup` would do. Making it changes nothing. */
export class Plan {
  readonly files: FilePlan[] = [];
  /** The connectors that the config lacks. */
  readonly connectors = new Map<string, Imported>();
  readonly changes: string[] = [];
  readonly outside: string[] = [];
  /** Files that cannot be read or written. */
  readonly problems: string[] = [];

  constructor(
    private readonly dataDir: string,
    private readonly record: SetupRecord,
    private readonly taken: Set<string>,
  ) {}

  async add(client: Client): Promise<void> {
    const projects = new Set([process.cwd()]);
    for (const file of new Set([client.hook?.file ?? client.serversFile, client.serversFile])) {
      try {
        const settings = settingsOf(file);
        for (const [project] of settings.members(['projects'])) projects.add(project);
        const plan = {
          file,
          client,
          moves: file === client.serversFile ? await this.#moves(client, settings) : [],
        };
        this.#addFile(plan);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        this.problems.push(`${client.title}: ${error.message}`);
      }
    }
    for (const project of projects) this.#nameCommitted(client, join(project, client.projectFile));
  }

  /** The file with the plan's edits. It is read again, since a running client may have written it meanwhile. */
  edit({ file, client, moves }: FilePlan) {
    const { dataDir } = this;
    const { syntax } = client;
    const earlier = this.record.files[file];
    const text = textOf(file);
    const read = settingsOf(file, text);
    let settings = read;
    const lines: string[] = [];
    const edited: EditedFile = {
      client: client.title,
      servers: [],
      isNew: earlier?.isNew ?? text === undefined,
    };

    if (client.hook?.file === file) {
      const command = hookCommand(client.hook.client, dataDir);
      ({ settings, edit: edited.hook } = addHook(settings, client.hook.client, command, earlier?.hook));
      if (settings.text !== read.text) lines.push(`+ hook on every tool call: ${command}`);
    }
    const move = (path: Server['path'], connector: string) => {
      const moved = moveServer(settings, { path, connector, syntax, dataDir });
      settings = moved.settings;
      edited.servers.push(moved.edit);
    };
    for (const edit of standingEdits(settings, earlier?.servers ?? [])) {
      const wanted = connectEntry(syntax, dataDir, edit.connector);
      if (Object.entries(wanted).every(([key, value]) => isDeepStrictEqual(edit.after[key], value))) {
        edited.servers.push(edit);
        continue;
      }
      settings = restoreServer(settings, edit);
      move(edit.path, edit.connector);
      lines.push(`~ server ${JSON.stringify(edit.path.at(-1))} runs this installation of Callward`);
    }
    for (const { server, connector } of moves) {
      if (!isDeepStrictEqual(settings.get(server.path), server.entry)) continue;
      move(server.path, connector);
      lines.push(`~ server ${label(server)} runs: callward connect --connector ${connector}`);
    }

    const isUntouched = !earlier || earlier.original?.written === digestOf(text);
    if (isUntouched)
      edited.original = { text: earlier ? earlier.original?.text : text, written: digestOf(settings.text) };
    return { text: settings.text, edited, lines };
  }

  #addFile(plan: FilePlan): void {
    const { lines } = this.edit(plan);
    if (lines.length === 0) return;
    assertWritable(plan.file);
    this.files.push(plan);
    this.changes.push(`${plan.client.title}: ${plan.file}`, ...lines.map((line) => `  ${line}`));
  }

  async #moves(client: Client, settings: SettingsText): Promise<FilePlan['moves']> {
    const moved = standingEdits(settings, this.record.files[client.serversFile]?.servers ?? []);
    const servers = serversIn(settings).filter(
      (server, _at, all) =>
        !isOverridden(server, all) && !moved.some(({ path }) => isDeepStrictEqual(path, server.path)),
    );
    const folders = { config: this.dataDir, settings: dirname(client.serversFile) };
    const results = await Promise.all(
      servers.map(async (server) => {
        const restriction = restrictionOn(server, client, settings);
        const imported = restriction
          ? { skipped: restriction }
          : await importIfSame(server, client.syntax, folders);
        return { server, imported };
      }),
    );
    return results.flatMap(({ server, imported }) => {
      if (!('skipped' in imported)) return [{ server, connector: this.#connectorFor(server.name, imported) }];
      this.outside.push(`${client.title}: ${label(server)}: ${imported.skipped}`);
      return [];
    });
  }

  /** Clients that have the same server under the same name share its connector. */
  #connectorFor(name: string, imported: Imported): string {
    const digest = digestOf(JSON.stringify([name, imported.connector]));
    const known = this.record.imports[digest];
    if (known !== undefined && this.taken.has(known)) return known;
    const connector = freeName(name, this.taken);
    for (const [other, its] of Object.entries(this.record.imports))
      if (its === connector) delete this.record.imports[other];
    this.taken.add(connector);
    this.connectors.set(connector, imported);
    return (this.record.imports[digest] = connector);
  }

  #nameCommitted(client: Client, file: string): void {
    if (file === client.serversFile || !existsSync(file)) return;
    try {
      for (const server of serversIn(settingsOf(file))) {
        this.outside.push(`${client.title}: ${label(server)}: it is in a project's own file, ${file}`);
      }
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.outside.push(`${client.title}: any in ${error.message}`);
    }
  }
}
