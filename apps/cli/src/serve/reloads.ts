import { describeChanges, snapshotConfig } from '#config';

/** Makes a function that runs `apply`, never twice at once, and resolves with the lines that say what changed. */
export function reloader(
  configFile: string | undefined,
): (apply: () => Promise<unknown>) => Promise<string[]> {
  const atStart = snapshotConfig(configFile);
  let inForce = atStart;
  let previous: Promise<unknown> = Promise.resolve();
  return (apply) => {
    const reloaded = previous.then(async () => {
      const [before, now] = [inForce, snapshotConfig(configFile)];
      await apply();
      inForce = now;
      const changes = describeChanges(atStart, before, now);
      return changes.length > 0 ? changes : ['nothing changed'];
    });
    previous = reloaded.catch(() => {});
    return reloaded;
  };
}
