import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { loadConfig } from '#config';
import { Refusal } from '#refusal';
import { log } from '#runtime';
import { Connectors } from '../../../../apps/gateway/src/connectors/index.ts';
import { writeConfig } from '../../../support/folders.ts';
import { mcpProgram, startHttpServer, stdioServer } from '../../../support/mcp.ts';

log.level = 'silent';

const cleanups = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export async function httpServer(name, ...args) {
  const server = await startHttpServer(name, ...args);
  cleanups.push(server.stop);
  return server;
}

export async function mock(transport) {
  if (transport === 'stdio') return stdioServer('mock-server');
  return { url: (await httpServer('mock-server', '--http', transport)).url };
}

export function connect(entries, limits = {}, file?, sandbox?) {
  const config = loadConfig(writeConfig({ connectors: entries, limits }, file), ['connectors', 'limits']);
  const connectors = new Connectors(config.connectors, config.limits, undefined, sandbox);
  cleanups.push(() => connectors.close());
  const call = async (name, args = {}, params = {}) => {
    const tool = await connectors.find('default', name);
    return tool instanceof Refusal
      ? tool
      : tool.call({ caller: { session: { id: 'session' } }, params: { arguments: args, ...params } });
  };
  const result = async (name, args = {}, params = {}) => {
    const outcome = await call(name, args, params);
    if (outcome instanceof Refusal) throw new Error(outcome.message);
    return outcome.reply.result;
  };
  const names = async () => (await connectors.list('default')).map((tool) => tool.name);
  return { connectors, call, result, names };
}

/** The same in a process of its own, for what only a whole process shows: its log, and its death. */
export async function host(entries, tool, calls, env = {}) {
  const args = [writeConfig({ connectors: entries }), tool, ...calls.map((each) => JSON.stringify(each))];
  const child = spawn(process.execPath, [mcpProgram('connectors-host'), ...args], {
    env: { ...process.env, CALLWARD_LOG_LEVEL: 'info', ...env },
  });
  const [logged, exited] = [text(child.stderr), once(child, 'exit')];
  cleanups.push(() => child.kill('SIGKILL'));
  const outcomes = [];
  for await (const line of createInterface({ input: child.stdout })) {
    if (outcomes.push(JSON.parse(line)) === calls.length) break;
  }
  const finish = async () => {
    child.stdin.end();
    await exited;
    return logged;
  };
  return { child, outcomes, finish };
}

export function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}

export const reply = (fields) => `{"jsonrpc":"2.0","id":$ID,${fields}}`;
