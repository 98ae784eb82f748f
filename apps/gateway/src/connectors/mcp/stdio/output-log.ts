import { compileSanitizer, PRESETS } from '#redaction';
import { log } from '#runtime';
import type { Secrets } from '../../credentials/secrets.ts';

export const MAX_LOG_LINE_BYTES = 64 * 1024;
const WINDOW_MS = 10_000;
const LINES_PER_WINDOW = 100;
const SHOWN_CHARACTERS = 1000;

const sanitize = compileSanitizer({ presets: PRESETS });

/** Logs what a child prints besides messages: masked, and never so much that it slows the gateway. */
export class OutputLog {
  private windowEndsAt = 0;
  private lines = 0;

  constructor(
    private readonly connector: string,
    private readonly secrets: Secrets,
  ) {}

  write(stream: 'stdout' | 'stderr', line: string): void {
    if (line.trim() === '') return;
    if (performance.now() > this.windowEndsAt) {
      this.windowEndsAt = performance.now() + WINDOW_MS;
      this.lines = 0;
    }
    const { connector } = this;
    if (++this.lines <= LINES_PER_WINDOW) {
      // Cutting first could leave half of a secret that no longer matches, so a very long line is not shown at all.
      const output =
        line.length > MAX_LOG_LINE_BYTES
          ? `(a line of ${line.length} characters)`
          : sanitize(this.secrets.mask(line)).trimEnd().slice(0, SHOWN_CHARACTERS);
      log.info({ connector, stream, output }, 'connector output');
    } else if (this.lines === LINES_PER_WINDOW + 1) {
      log.warn({ connector }, 'connector prints too much; some of its output is not logged');
    }
  }
}
