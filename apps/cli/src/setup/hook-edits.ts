import { type HookClient, registrationFor } from '../hook/registrations.ts';
import { isTable, type Path, type SettingsText } from '../init/settings-text.ts';
import { callwardBin } from '../installation.ts';
import { shellWord } from '../operator/terminal.ts';

export interface HookEdit {
  client: HookClient;
  command: string;
  /** The keys that `setup` had to add, outermost first. */
  created: Path[];
  /** When the command was put there. */
  at: number;
}

/** If Node or Callward has been moved, the shell's status would let the call through. Every client takes 2 as a denial. */
export function hookCommand(client: HookClient, dataDir?: string): string {
  const words = [process.execPath, callwardBin, 'hook', client, ...(dataDir ? ['--data-dir', dataDir] : [])];
  return `${words.map(shellWord).join(' ')} || exit 2`;
}

/** Each entry goes last in its list, since Codex trusts the user's hooks by their places. */
export function addHook(settings: SettingsText, client: HookClient, command: string, earlier?: HookEdit) {
  const isSame = earlier?.command === command;
  const edit: HookEdit = isSame ? structuredClone(earlier) : { client, command, created: [], at: Date.now() };
  let edited = earlier && !isSame ? removeHook(settings, earlier) : settings;
  const create = (path: Path, value: unknown) => {
    if (edited.get(path) !== undefined) return;
    edited = edited.set(path, value);
    edit.created.push(path);
  };
  const { version, hooks } = registrationFor(client, command);
  if (version) create(['version'], version);
  create(['hooks'], {});
  for (const [event, entries] of Object.entries(hooks)) {
    const list = ['hooks', event];
    if (handlerIn(edited, list, command)) continue;
    create(list, []);
    for (const entry of entries) edited = edited.set([...list, itemsAt(edited, list).length], entry);
  }
  return { settings: edited, edit };
}

/** An entry is known by its command, so it is found after the user has moved it or changed its options. */
export function removeHook(settings: SettingsText, { command, created }: HookEdit): SettingsText {
  let edited = settings;
  for (const [event] of settings.members(['hooks'])) {
    for (let path; (path = handlerIn(edited, ['hooks', event], command));) edited = edited.remove(path);
  }
  for (const path of created.toReversed()) {
    // The user's own hooks need `version` too.
    const holder = edited.get(path[0] === 'version' ? ['hooks'] : path);
    if (Object.keys(holder ?? {}).length === 0) edited = edited.remove(path);
  }
  return edited;
}

/** Whether the command still runs before each tool call, which is the first event of every registration. */
export function hasHook(settings: SettingsText, { client, command }: HookEdit): boolean {
  const [event = ''] = Object.keys(registrationFor(client, command).hooks);
  const isOff =
    settings.get(['disableAllHooks']) === true || settings.get(['hooksConfig', 'enabled']) === false;
  return !isOff && handlerIn(settings, ['hooks', event], command) !== undefined;
}

/** The entry that runs `command`: the whole group, unless it runs something else too. */
function handlerIn(settings: SettingsText, list: Path, command: string): Path | undefined {
  const isOurs = (entry: unknown) => isTable(entry) && (entry['command'] ?? entry['bash']) === command;
  for (const [at, entry] of itemsAt(settings, list).entries()) {
    const group = itemsAt(settings, [...list, at, 'hooks']);
    if (isOurs(entry) || (group.length > 0 && group.every(isOurs))) return [...list, at];
    if (group.some(isOurs)) return [...list, at, 'hooks', group.findIndex(isOurs)];
  }
  return undefined;
}

function itemsAt(settings: SettingsText, path: Path): unknown[] {
  const items = settings.get(path);
  return Array.isArray(items) ? items : [];
}
