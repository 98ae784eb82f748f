import { setTimeout as sleep } from 'node:timers/promises';
import { readLines } from '#mcp';
import { ReplyIdScanner } from '../reply-id-scanner.ts';
import { Failure, type Receiver, type Request, type Transport } from '../transport.ts';
import type { Child } from './child.ts';
import { MAX_LOG_LINE_BYTES, type OutputLog } from './output-log.ts';

const MAX_UNREAD_BYTES = 256 * 1024 * 1024;
const NOT_READING = new Failure('unsent', 'is not reading its input');
const FINAL_OUTPUT_MS = 200;

/** One message a line, over a child's stdin and stdout. */
export class StdioTransport implements Transport {
  private readonly queue: string[] = [];

  constructor(
    private readonly child: Child,
    private readonly output: OutputLog,
    private readonly receiver: Receiver,
  ) {
    const { stdin, stdout, stderr } = child.process;
    readLines(stdout, {
      maxBytes: () => receiver.maxBytes,
      line: (text, bytes) => this.receive(text, bytes),
      overflow: () => this.failOversized(),
    });
    readLines(stderr, {
      maxBytes: () => MAX_LOG_LINE_BYTES,
      line: (text) => output.write('stderr', text),
      overflow: () => () => {},
    });

    // A pipe's end and the exit come in either order: the first gives the other a moment.
    const broken = new Promise((resolve) => {
      for (const pipe of [stdin, stdout, stderr]) pipe.on('error', resolve);
      stdout.on('close', resolve);
    });
    const read = new Promise((resolve) => stdout.on('close', resolve));
    void Promise.race([
      child.ended.then((how) => Promise.race([read, sleep(FINAL_OUTPUT_MS)]).then(() => how)),
      broken.then(() => sleep(FINAL_OUTPUT_MS, 'closed its pipes', { ref: false })),
    ]).then((reason) => receiver.lose(reason));
  }

  request({ id, text }: Request): undefined {
    if (!this.enqueue(text)) this.receiver.end(id, NOT_READING);
  }

  notify(text: string): Promise<void> {
    this.enqueue(text);
    return Promise.resolve();
  }

  async close(): Promise<void> {
    await this.child.stop();
    // A process that left the group could hold these open.
    for (const pipe of this.child.process.stdio) pipe?.destroy();
  }

  private enqueue(text: string): boolean {
    // A call that is cancelled or times out frees its slot, but stays here until the server reads it.
    if (this.child.process.stdin.writableLength > MAX_UNREAD_BYTES) return false;
    // One write for all the calls of an event-loop turn.
    if (this.queue.push(text) === 1) setImmediate(() => this.flush());
    return true;
  }

  private flush(): void {
    const { stdin } = this.child.process;
    stdin.cork();
    for (const text of this.queue.splice(0)) if (stdin.writable) stdin.write(`${text}\n`);
    stdin.uncork();
  }

  private receive(text: string, bytes: number): void {
    if (this.receiver.receive(text, bytes)) return;
    // What looks like a message may hold a payload.
    this.output.write('stdout', text.includes('{"') ? `(${bytes} bytes that are not a valid message)` : text);
  }

  private failOversized(): (piece: Buffer) => void {
    const scanner = new ReplyIdScanner();
    let id: number | undefined;
    return (piece) => {
      if (id !== undefined) return;
      id = scanner.scan(piece);
      if (id !== undefined) this.receiver.oversized(id);
    };
  }
}
