import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const mcpProgram = (name) => fileURLToPath(new URL(`../fixtures/mcp/${name}.js`, import.meta.url));

/** The connector entry for `sdk-server` or `mock-server` over stdio. */
export const stdioServer = (name, ...args) => ({
  command: process.execPath,
  args: [mcpProgram(name), ...args],
});

/** Starts one of them over HTTP. `args` begin with its `--http` option. */
export async function startHttpServer(name, ...args) {
  const child = spawn(process.execPath, [mcpProgram(name), ...args], { stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const [url] = await once(createInterface({ input: child.stdout }), 'line');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return { url, port: new URL(url).port, stop };
}
