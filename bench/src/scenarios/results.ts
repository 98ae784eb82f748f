import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import RE2 from 're2';
import { type JsonObject, parseJson, stringifyJson } from '#json';
import { compileSanitizer, detectorsOf, PRESETS } from '#redaction';
import { type AsyncLayers, Presenter, presentSchema } from '#results';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const SIZES = { '1 KB': 1000, '100 KB': 100_000, '4 MB': 4_000_000 };
const CLEAN = 'Order 4471 left the Malmo depot on 12 March, and the carrier (see ticket OPS-2291) was told. ';
const MATCHES = 'Write to mira@example.org, key AKIAIOSFODNN7EXAMPLE, card 4111 1111 1111 1111. ';

/** Microseconds for each, as the best of several turns, so that both meet the same machine. */
async function time(...jobs: (() => unknown)[]): Promise<number[]> {
  const best = jobs.map(() => Infinity);
  for (let turn = 0; turn < 5; turn++) {
    for (const [at, job] of jobs.entries()) {
      const start = performance.now();
      let runs = 0;
      for (; runs === 0 || performance.now() - start < scaled(150); runs++) await job();
      best[at] = Math.min(best[at] ?? Infinity, ((performance.now() - start) * 1000) / runs);
    }
  }
  return best;
}

function table(title: string, columns: string[], rows: (string | number)[][]): void {
  console.log(`\n### ${title}\n\n| Size | ${columns.join(' | ')} |\n|---|${'--:|'.repeat(columns.length)}`);
  for (const row of rows)
    console.log(`| ${row.map((cell) => (typeof cell === 'number' ? cell.toFixed(2) : cell)).join(' | ')} |`);
}

async function scanning(): Promise<void> {
  const sanitize = compileSanitizer({ presets: [...PRESETS] });
  const bare = new RE2(
    detectorsOf(PRESETS)
      .map(({ pattern }) => `(?:${pattern})`)
      .join('|'),
    'u',
  );
  const rows = [];
  for (const [size, bytes] of Object.entries(SIZES)) {
    // Two texts by turns, as the binding remembers the last one that it converted.
    const texts = (words: string) => [''.padEnd(bytes, words), ' '.padEnd(bytes, words)];
    const [clean, full] = [texts(CLEAN), texts(MATCHES)];
    const [pass = 0, ours = 0, matched = 0] = await time(
      () => clean.map((text) => bare.test(text)),
      () => clean.map((text) => sanitize(text)),
      () => full.map((text) => sanitize(text)),
    );
    rows.push([size, pass / 2, ours / 2, pass / ours, (matched * 500) / bytes]);
  }
  table(
    'Scanning with all presets',
    ['One RE2 pass, µs', 'Callward, µs', 'Speed ratio', 'Full of matches, ns a byte'],
    rows,
  );
}

/** About `bytes` of the source, manuals and manifests under a folder, spread evenly over its files. */
function sourceTexts(folder: string, bytes: number): string[] {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter(
    (entry) => entry.isFile() && /\.(?:[cm]?js|ts|json|md|py|go|rs|h|lock|sum)$/.test(entry.name),
  );
  const texts: string[] = [];
  for (let at = 0, size = 0; at < files.length && size < bytes; at++) {
    const file = files[(at * 7919) % files.length];
    const text = file ? readFileSync(join(file.parentPath, file.name), 'utf8').slice(0, 1_000_000) : '';
    texts.push(text);
    size += text.length;
  }
  return texts;
}

/** The bare pass encodes each text as UTF-8, and runs one RE2 pattern that reads every byte and never matches. */
async function scanningSource(): Promise<void> {
  const sanitize = compileSanitizer({ presets: ['secrets'] });
  const bare = new RE2(String.raw`[a-z]{3}\x{10FFFF}`, 'u');
  const texts = sourceTexts(process.env['BENCH_SOURCE'] ?? 'node_modules', 30_000_000);
  const groups = {
    'under 1 KB': texts.filter(({ length }) => length < 1000),
    'all files': texts,
  };
  const rows = [];
  for (const [size, group] of Object.entries(groups)) {
    const [pass = 0, ours = 0] = await time(
      () => group.map((text) => bare.test(Buffer.from(text))),
      () => group.map((text) => sanitize(text)),
    );
    const megabytes = group.reduce((sum, { length }) => sum + length, 0) / 1e6;
    const masked = group.filter((text) => sanitize(text) !== text).length;
    rows.push([size, megabytes, `${masked} of ${group.length}`, ours / group.length, pass / ours]);
  }
  table(
    'Scanning source files with `secrets`',
    ['MB', 'Files with a mask', 'µs a file', 'Speed ratio'],
    rows,
  );
}

async function presenting(): Promise<void> {
  const settings = {
    fields: ['rows.id', 'rows.name', 'rows.ssn', 'rows.cards', 'rows.note'],
    redact: ['ssn', 'rows.cards[*].number'],
  };
  const presenter = new Presenter(
    presentSchema.parse({ ...settings, rules: [{ text: 'Masked values are not missing.' }] }),
    undefined,
  );
  const row = (id: number) => ({
    id,
    name: `Customer ${id}`,
    ssn: '219-09-9999',
    cards: [{ number: '4111', kind: 'debit' }],
    note: CLEAN,
    internal: { score: id },
  });
  const rows = [];
  for (const [size, bytes] of Object.entries(SIZES)) {
    const data = { rows: Array.from({ length: Math.ceil(bytes / 460) }, (_, id) => row(id)) };
    const text = JSON.stringify({
      content: [{ type: 'text', text: JSON.stringify(data) }],
      structuredContent: data,
    });
    const [native = 0, ours = 0] = await time(
      () => JSON.stringify(JSON.parse(text)),
      async () => {
        const result = parseJson(text) as JsonObject;
        return stringifyJson(await presenter.present(result, result, {}, {} as AsyncLayers));
      },
    );
    rows.push([size, native, ours, ours / native]);
  }
  table(
    'Presenting, from text to text, with two masks in every row',
    ['Parse and stringify, µs', 'Callward, µs', 'Cost ratio'],
    rows,
  );
}

/** The result layers alone, in this process. */
export const results: Scenario = async () => {
  await scanning();
  await scanningSource();
  await presenting();
};
