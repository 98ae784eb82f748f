import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { signalOnExit } from '#runtime';
import { callwardBin } from '../../apps/cli/src/installation.ts';
import { pickPort } from '../../apps/cli/src/processes/ports.ts';
import { findProgram } from '../../apps/cli/src/servers/find.ts';
import { chownTree, postgresAccount } from '../../apps/cli/src/servers/postgres-account.ts';
import { wantedPostgres } from '../../apps/cli/src/servers/postgres.ts';
import { definitionOf } from '../../apps/cli/src/stack/services.ts';
import { currentNatsServer } from './nats-release.ts';

const PORTS = /\b(?:([a-z-]+):)?(4222|8222|5432|8089|8090|9464)\b/g;

/**
 * Runs what docker-compose.yml describes as plain processes. Each gets a folder with its own mounts and no others,
 * and every path, host and port in its command, variables and mounted files is mapped to that folder or to loopback.
 * `paths` maps those of the image.
 */
export async function composeAsProcesses(variables, paths) {
  const text = fs.readFileSync('docker-compose.yml', 'utf8');
  const filled = text.replaceAll(/\$\{(\w+):-([^}]*)\}/g, (_, name, usual) => variables[name] ?? usual);
  const { services } = parse(filled, { merge: true });
  // Not under the tests' own folder, which Postgres's account cannot enter.
  const root = fs.mkdtempSync(join(tmpdir(), 'callward-compose-'));
  fs.chmodSync(root, 0o755);
  const account = postgresAccount(join(root, 'none'));
  const postgres = await findProgram(
    { ...wantedPostgres(root), account },
    { dataDir: root, report: () => {} },
  );
  const postgresProgram = (name) => join(dirname(fs.realpathSync(postgres.file)), name);
  const programs = {
    callward: [process.execPath, callwardBin],
    node: [process.execPath],
    'nats-server': [await currentNatsServer()],
    postgres: [postgres.file],
    pg_isready: [postgresProgram('pg_isready')],
  };

  const free = new Set<number>();
  while (free.size < 32) free.add(await pickPort('127.0.0.1'));
  const ports = new Map();
  const portOf = (name, port) => {
    const key = `${name}:${port}`;
    return ports.get(key) ?? ports.set(key, [...free][ports.size]).get(key);
  };

  const mountsOf = (name) => services[name].volumes.map((mount) => mount.split(':'));
  const pathIn = (name, path) => join(root, name, path);
  function mapped(name, original) {
    const known = { ...paths, ...Object.fromEntries(mountsOf(name).map(([, to]) => [to, pathIn(name, to)])) };
    return original
      .replaceAll('0.0.0.0', '127.0.0.1')
      .replaceAll(PORTS, (_, host, port) => (host ? '127.0.0.1:' : '') + portOf(host ?? name, port))
      .replaceAll(/(?<![\w/:])\/[\w./-]+/g, (path) => {
        const from = Object.keys(known).find((each) => `${path}/`.startsWith(`${each}/`));
        if (from) return known[from] + path.slice(from.length);
        return fs.existsSync(pathIn(name, path)) ? pathIn(name, path) : path;
      });
  }

  const volumes = new Map();
  for (const name of Object.keys(services)) {
    for (const [source, target] of mountsOf(name)) {
      const path = pathIn(name, target);
      fs.mkdirSync(dirname(path), { recursive: true });
      if (volumes.has(source)) fs.symlinkSync(volumes.get(source), path);
      else if (!/^[./]/.test(source)) fs.mkdirSync(volumes.set(source, path).get(source));
      else {
        fs.cpSync(resolve(source), path, { recursive: true });
        const files = fs.statSync(path).isFile()
          ? [path]
          : fs.readdirSync(path).map((file) => join(path, file));
        for (const file of files) fs.writeFileSync(file, mapped(name, fs.readFileSync(file, 'utf8')));
      }
    }
  }

  const environmentOf = (name) =>
    Object.fromEntries(
      Object.entries(services[name].environment ?? {}).map(([key, value]) => [key, mapped(name, value)]),
    );

  const started: { signal(name): void; exited: Promise<unknown> }[] = [];
  /** As `docker compose exec`, but that `extra` is passed as it is. */
  function exec(name, [program, ...words], { extra = [], env = {} } = {}) {
    const [file, ...first] = programs[program] ?? [program];
    const isPostgres = name === 'postgres';
    const child = spawn(file, [...first, ...words.map((word) => mapped(name, word)), ...extra], {
      ...(isPostgres && account),
      cwd: pathIn(name, '.'),
      env: { PATH: process.env.PATH, ...(isPostgres && postgres.env), ...environmentOf(name), ...env },
      detached: true,
    });
    void signalOnExit(child, ['INT', 'CONT']);
    let logs = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (logs += data));
    const exited = once(child, 'close').then(([code]) => ({ code, logs }));
    const running = { exited, logs: () => logs, signal: (signal) => child.kill(signal) };
    started.push(running);
    return running;
  }

  /** What the entry point of Postgres's image does on an empty volume. */
  function initializePostgres() {
    const env = environmentOf('postgres');
    const volume = pathIn('postgres', '/var/lib/postgresql');
    if (account) chownTree(volume, account);
    const run = (program, args, input?) =>
      execFileSync(postgresProgram(program), args, {
        ...account,
        cwd: '/',
        env: postgres.env,
        input,
        stdio: 'pipe',
      });
    const data = ['-D', join(volume, 'data')];
    const user = [`--username=${env.POSTGRES_USER}`, `--pwfile=${env.POSTGRES_PASSWORD_FILE}`];
    run('initdb', [...data, ...user, '--auth=reject', '--no-sync', ...env.POSTGRES_INITDB_ARGS.split(' ')]);
    run('postgres', ['--single', ...data, 'postgres'], `CREATE DATABASE ${env.POSTGRES_DB}\n`);
    const scripts = pathIn('postgres', '/docker-entrypoint-initdb.d');
    for (const file of fs.readdirSync(scripts).filter((each) => each.endsWith('.sql')))
      run('postgres', ['--single', ...data, env.POSTGRES_DB], fs.readFileSync(join(scripts, file)));
    return [...data, `--port=${portOf('postgres', 5432)}`, '--listen_addresses=127.0.0.1', '-k', ''];
  }

  function start(name, env = {}) {
    const { command, image } = services[name];
    const words = typeof command === 'string' ? command.split(' ') : command;
    if (name === 'postgres') return exec(name, words, { extra: initializePostgres() });
    if (!image.startsWith('callward')) return exec(name, words);
    const port = words[0] === 'serve' && definitionOf(words[1]).port;
    const uid = String(account?.uid ?? process.getuid?.());
    const own = words.map((word) => (word === '10001' ? uid : word));
    return exec(name, ['callward', ...own, ...(port ? ['--port', String(port)] : [])], { env });
  }

  return {
    services,
    pathIn,
    portOf,
    start,
    exec,
    checkHealth: (name) => exec(name, services[name].healthcheck.test.slice(1)).exited,
    async remove() {
      for (const running of started) running.signal('SIGINT');
      await Promise.allSettled(started.map(({ exited }) => exited));
      fs.rmSync(root, { recursive: true, force: true });
    },
  };
}
