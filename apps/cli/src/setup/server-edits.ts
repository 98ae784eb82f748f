import { isDeepStrictEqual } from 'node:util';
import { connectEntry } from '../init/connect-entry.ts';
import { TRANSPORT_KEYS } from '../init/import-server.ts';
import type { Syntax } from '../init/references.ts';
import { type Server, serversIn } from '../init/settings-file.ts';
import { isTable, type Path, type SettingsText } from '../init/settings-text.ts';

/** Codex gives up on a server sooner than Callward may take to start after a reboot. */
const CODEX_STARTUP = { startup_timeout_sec: 60 };

export interface ServerEdit {
  path: Path;
  connector: string;
  /** The keys that were replaced or removed, each as it was written. */
  before: Record<string, string>;
  after: Record<string, unknown>;
}

/** Changes only how the server is reached. Its name, its place and the client's own settings for it stay. */
export function moveServer(
  settings: SettingsText,
  { path, connector, syntax, dataDir }: { path: Path; connector: string; syntax: Syntax; dataDir: string },
) {
  const has = (key: string) => settings.get([...path, key]) !== undefined;
  const after = {
    ...(has('type') && settings.get([...path, 'type']) !== 'local' && { type: 'stdio' }),
    ...connectEntry(syntax, dataDir, connector),
    ...(syntax === 'none' && !has('startup_timeout_sec') && !has('startup_timeout_ms') && CODEX_STARTUP),
  };
  const replaced = TRANSPORT_KEYS.filter((key) => has(key) && (key !== 'type' || key in after));
  const before = Object.fromEntries(replaced.map((key) => [key, settings.source([...path, key]) ?? '']));
  let edited = settings;
  for (const [key, value] of Object.entries(after)) edited = edited.set([...path, key], value);
  for (const key of replaced) if (!(key in after)) edited = edited.remove([...path, key]);
  return { settings: edited, edit: { path, connector, before, after } satisfies ServerEdit };
}

/** Whether an entry runs `callward connect` for this connector. The user may have added flags, or renamed the server. */
function runsConnector({ entry }: Server, { connector, after }: ServerEdit): boolean {
  if (!isTable(entry)) return false;
  const [written, now] = [after, entry].map(({ command, args }) => [command, args].flat());
  const dataDir = written?.[written.indexOf('--data-dir') + 1];
  return now !== undefined && now.includes(dataDir) && now[now.indexOf('--connector') + 1] === connector;
}

/** The edits that still stand, each at the place where its entry is now. */
export function standingEdits(settings: SettingsText, edits: ServerEdit[]): ServerEdit[] {
  return serversIn(settings).flatMap((server) => {
    const matching = edits.filter((edit) => runsConnector(server, edit));
    const edit = matching.find(({ path }) => isDeepStrictEqual(path, server.path)) ?? matching[0];
    return edit ? [{ ...edit, path: server.path }] : [];
  });
}

export function restoreServer(settings: SettingsText, { path, before, after }: ServerEdit): SettingsText {
  let edited = settings;
  for (const [key, source] of Object.entries(before)) {
    const added = key in after ? undefined : settings.get([...path, key]);
    if (added === undefined) {
      edited = edited.setSource([...path, key], source);
    } else if (isTable(added) && Object.keys(added).length > 0) {
      // Variables that the user has added since are kept beside the old ones.
      const old = edited.setSource([...path, key], source).get([...path, key]);
      edited = edited.set([...path, key], { ...(isTable(old) && old), ...added });
    } else if (isTable(added)) {
      edited = edited.setSource([...path, key], source);
    }
  }
  for (const [key, value] of Object.entries(after)) {
    const isOurs = TRANSPORT_KEYS.includes(key) || isDeepStrictEqual(settings.get([...path, key]), value);
    if (isOurs && !(key in before)) edited = edited.remove([...path, key]);
  }
  return edited;
}
