import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { callwardBin } from '../../apps/cli/src/installation.ts';
import { eventually } from './eventually.ts';
import { tempFolder } from './folders.ts';

/** `callward connect`, spoken to line by line. It ends when its input closes, so it cannot outlive the tests. */
export function startConnect(args, env = {}) {
  const child = spawn(process.execPath, [callwardBin, 'connect', ...args], {
    env: { XDG_STATE_HOME: tempFolder(), ...env },
  });
  const exited = once(child, 'close').then(([code]) => code);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  }
  const lines = () => output.stdout.split('\n').slice(0, -1);
  const messages = () => lines().map((line) => JSON.parse(line));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const until = (find) => eventually(() => find() ?? Promise.reject(new Error(JSON.stringify(output))));

  function request(method, params) {
    const id = crypto.randomUUID();
    send({ id, method, params });
    return until(() => messages().find((message) => message.id === id));
  }

  return {
    pid: child.pid,
    exited,
    send,
    messages,
    request,
    stderr: () => output.stderr,
    call: (name, args = {}) => request('tools/call', { name, arguments: args }),
    /** Writes one line, and answers the next that comes back. */
    exchange(line) {
      const next = lines().length;
      child.stdin.write(`${line}\n`);
      return until(() => lines()[next]);
    },
    /** The prefixes of the tools that are listed. */
    async connectors() {
      const { tools } = (await request('tools/list')).result;
      return [...new Set(tools.map(({ name }) => name.split('__')[0]))];
    },
    /** Of the session that it opened last. */
    sessionId: () => until(() => [...output.stderr.matchAll(/opened session (\S+)/g)].at(-1)?.[1]),
    leave(signal) {
      if (signal) child.kill(signal);
      else child.stdin.end();
      return exited;
    },
  };
}
