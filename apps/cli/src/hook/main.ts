// The agent waits for this program twice in each tool call, so the usual path imports nothing else of Callward.
import { isObject, lookUp } from './client.ts';
import { CLIENTS, senderOf } from './clients/index.ts';
import { Hook } from './hook.ts';
import type { HookOptions } from './options.ts';
import { DEADLINE_SECONDS, HOOK_CLIENTS, type HookClient } from './registrations.ts';

const fs = process.getBuiltinModule('node:fs');

/** Every client takes this exit code as a denial, with the reason on stderr. */
const DENIED = 2;

/** `words` follow `callward hook`. It always ends the process, and in a way that stops the call unless it passed. */
export async function runHook(words: string[]): Promise<void> {
  let hook: Hook | undefined;
  const fail = (error: unknown) => {
    if (hook) return finish(hook.answerFailure(error));
    const cause = error instanceof Error ? error.message : String(error);
    fs.writeSync(
      2,
      `callward hook: ${cause}. Nothing ran. Run \`callward setup\` to repair the agent's settings.\n`,
    );
    process.exit(DENIED);
  };
  process.on('uncaughtException', fail);
  setTimeout(
    () => fail(new Error(`there was no verdict within ${DEADLINE_SECONDS} seconds`)),
    DEADLINE_SECONDS * 1000,
  );
  try {
    const options = await readOptions(words);
    const payload: unknown = JSON.parse(await readStdin());
    if (!isObject(payload)) throw new Error('the payload is not a JSON object');
    if (!('hook_event_name' in payload || 'sessionId' in payload))
      throw new Error('the payload names no event');
    const client = senderOf(payload, options.client);
    hook = new Hook(payload, { ...options, client }, client === options.client);
    finish(await hook.answer());
  } catch (error) {
    fail(error instanceof SyntaxError && !hook ? new Error('the payload is not JSON') : error);
  }
}

async function readOptions(words: string[]): Promise<HookOptions> {
  const { values, positionals } = process.getBuiltinModule('node:util').parseArgs({
    args: words,
    options: { 'data-dir': { type: 'string' }, context: { type: 'string' } },
    allowPositionals: true,
  });
  const [client, extra] = positionals;
  if (!lookUp(CLIENTS, client) || extra) throw new Error(`name one client: ${HOOK_CLIENTS.join(', ')}`);
  const dataDir = values['data-dir'] ?? (await import('../stack/data-dir.ts')).defaultDataDir();
  if (dataDir === '') throw new Error('--data-dir cannot be empty');
  return {
    client: client as HookClient,
    dataDir: process.getBuiltinModule('node:path').resolve(dataDir),
    context: values.context,
  };
}

/** Not `process.stdin`, which is slower to set up. */
async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  for (;;) {
    try {
      const chunk = Buffer.allocUnsafe(65_536);
      const length = fs.readSync(0, chunk);
      if (length === 0) return Buffer.concat(chunks).toString();
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      await new Promise((resume) => setTimeout(resume, 1));
    }
  }
}

function finish(answer: object): void {
  const text = JSON.stringify(answer);
  // A short answer fits any pipe. A long one may have to wait for its reader.
  if (text.length > 1024) return void process.stdout.write(text, () => process.exit(0));
  fs.writeSync(1, text);
  process.exit(0);
}
