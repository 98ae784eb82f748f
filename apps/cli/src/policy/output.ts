import { stringifyJson } from '#json';
import { printable } from '../operator/terminal.ts';

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

export function printJson(value: unknown): void {
  console.log(printable(stringifyJson(value)));
}

const BAR_WIDTH = 30;

/** Draws over its own line of a terminal. Anywhere else it draws nothing. */
export function progressBar(terminal: Pick<NodeJS.WriteStream, 'isTTY' | 'write'> = process.stderr) {
  const draw = (text: string) => terminal.isTTY && terminal.write(`\r\x1b[K${text}`);
  return {
    show(done: number, total: number): void {
      const bar = '#'.repeat(Math.floor((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, '-');
      draw(`[${bar}] ${done.toLocaleString('en')} of ${counted(total, 'call')}`);
    },
    clear: () => draw(''),
  };
}
