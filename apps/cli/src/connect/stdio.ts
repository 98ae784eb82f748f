import { setTimeout as sleep } from 'node:timers/promises';
import { LineReader } from '#mcp';
import { messageOf, reportFailure, say, UsageError } from '../failure.ts';
import { type ConnectFlags, findSessions } from './find-sessions.ts';
import { Relay } from './relay.ts';
import { findSignIn } from './signed-in.ts';

/** The most that a gateway can be set to take. */
const MAX_LINE_BYTES = 256 * 1024 * 1024;
/** Clients kill a server that has not left a few seconds after its input closed. */
const GRACE_MS = 1000;
const REVOKE_MS = 3000;

/** Serves one MCP client until it leaves, and then ends the session. Stdout carries nothing but the protocol. */
export async function serveStdio(flags: ConnectFlags): Promise<never> {
  const { stdin, stdout } = process;
  const sessions = findSignIn(flags) ?? findSessions(flags);
  const server = new Relay(sessions, flags.connector, (line) => void stdout.write(`${line}\n`));
  const lines = new LineReader({
    maxBytes: () => MAX_LINE_BYTES,
    line: (text) => server.receive(text),
    overflow: () => (server.parseError('The message is too large.'), () => {}),
  });

  const exitCode = await new Promise<number>((exit) => {
    stdin.on('data', (chunk: Buffer) => lines.feed(chunk));
    stdin.on('end', () => {
      lines.endLine();
      void within(GRACE_MS, server.idle()).then(() => exit(0));
    });
    for (const stream of [stdin, stdout, process.stderr]) stream.on('error', () => exit(0));
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => exit(0));
    // The handshake does not wait for this. A wrong key ends us; a gateway that is not up yet may be later.
    sessions.current().catch((error: unknown) => {
      if (error instanceof UsageError) exit(reportFailure(error));
      else say(messageOf(error));
    });
  });

  server.close();
  await within(
    REVOKE_MS,
    Promise.all([sessions.close(), new Promise((flushed) => stdout.write('', flushed))]),
  );
  process.exit(exitCode);
}

function within(ms: number, work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, sleep(ms)]);
}
