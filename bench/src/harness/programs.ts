import { fork } from 'node:child_process';
import { once } from 'node:events';

export interface Program {
  url: string;
  pid: number;
  stop(): void;
}

/** Starts one of `bench/src/programs`, which answers with the URL that it listens on. */
export async function startProgram(name: string, settings: object = {}): Promise<Program> {
  const env = { ...process.env, SETTINGS: JSON.stringify(settings) };
  const child = fork(new URL(`../programs/${name}.js`, import.meta.url), { env, execArgv: [] });
  const [url] = (await once(child, 'message', { signal: AbortSignal.timeout(30_000) })) as [string];
  return { url, pid: child.pid ?? 0, stop: () => child.kill() };
}
