// Runs agents' functions in QuickJS, compiled to WebAssembly. That engine is the boundary: it is given no host
// function, so there is nothing in it to find, and its memory cannot grow past the limit.
import { constants, setPriority } from 'node:os';
import { parentPort } from 'node:worker_threads';
import { newQuickJSWASMModuleFromVariant, newVariant, RELEASE_SYNC } from 'quickjs-emscripten';
import { type Job, MEMORY_LIMIT_MB, type Outcome, OUTPUT_LIMIT_BYTES } from './limits.ts';

// Node's types leave this global out.
declare const WebAssembly: { Memory: new (pages: { initial: number; maximum: number }) => object };

const PAGES_PER_MB = 16;
const STACK_BYTES = 256 * 1024;

/** The agent's code may replace whatever it likes here: all that leaves is one string. */
const RUNNER = `(code, data, bigMark) => {
  const revive = (_, v) => (typeof v === 'string' && v.startsWith(bigMark) ? BigInt(v.slice(bigMark.length)) : v);
  const parsed = JSON.parse(data, data.includes(bigMark) ? revive : undefined);
  try {
    const transform = (0, eval)(code.trimStart().startsWith('function') ? '(' + code + '\\n)' : code);
    if (typeof transform !== 'function') throw 'it must be a function, such as (data) => data.id';
    const value = transform(parsed);
    if (value instanceof Promise) throw 'it must not be async';
    const text = JSON.stringify(value, (_, v) => (typeof v === 'bigint' ? bigMark + v : v));
    if (text === undefined) throw 'it returned nothing';
    return '=' + text.slice(0, ${OUTPUT_LIMIT_BYTES + 1});
  } catch (error) {
    return '!' + String(error ?? 'out of memory').slice(0, 500);
  }
}`;

// On Linux this lowers the one thread, so that a runaway function yields to calls.
if (process.platform === 'linux') setPriority(constants.priority.PRIORITY_LOW);

const wasmMemory = new WebAssembly.Memory({
  initial: 16 * PAGES_PER_MB,
  maximum: MEMORY_LIMIT_MB * PAGES_PER_MB,
});
const quickJs = await newQuickJSWASMModuleFromVariant(newVariant(RELEASE_SYNC, { wasmMemory }));

function run({ code, data, bigMark }: Job): Outcome {
  const context = quickJs.newContext();
  context.runtime.setMaxStackSize(STACK_BYTES);
  const runner = context.unwrapResult(context.evalCode(RUNNER));
  const args = [code, data, bigMark].map((text) => context.newString(text));
  const returned = context.unwrapResult(context.callFunction(runner, context.undefined, args));
  const text = context.getString(returned);
  if (!text.startsWith('=')) return { fault: text.slice(1, 501) };
  for (const handle of [returned, runner, ...args, context]) handle.dispose();
  if (Buffer.byteLength(text) - 1 > OUTPUT_LIMIT_BYTES)
    return { fault: `it returned over ${OUTPUT_LIMIT_BYTES} bytes` };
  return { output: text.slice(1) };
}

parentPort?.on('message', (job: Job) => {
  try {
    parentPort?.postMessage(run(job));
  } catch {
    parentPort?.postMessage({ fault: `it ran out of stack, or of its ${MEMORY_LIMIT_MB} MB of memory` });
  }
});
parentPort?.postMessage('ready');
