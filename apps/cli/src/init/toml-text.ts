import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import {
  cut,
  indentAt,
  isTable,
  lineEndOf,
  type Path,
  type SettingsText,
  splice,
  syntaxError,
  withoutByteOrderMark,
} from './settings-text.ts';

interface Pair {
  node: AST.TOMLKeyValue;
  /** That of the table which it is written in. */
  table: Path;
  path: Path;
}

const startsWith = (path: Path, start: Path) => start.every((key, at) => path[at] === key);
const printKey = (key: string | number) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key));

/** A value on one line. */
export function printToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(printToml).join(', ')}]`;
  if (!isTable(value)) return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  const pairs = Object.entries(value).map(([key, item]) => `${printKey(key)} = ${printToml(item)}`);
  return `{ ${pairs.join(', ')} }`;
}

/** TOML, in which a table may have a header, be inline, or be spread over dotted keys. */
export class TomlText implements SettingsText {
  readonly #value: unknown;
  readonly #tables: AST.TOMLTable[];
  readonly #pairs: Pair[];

  constructor(
    private readonly file: string,
    readonly text: string,
  ) {
    try {
      const program = parseTOML(withoutByteOrderMark(text), { tomlVersion: '1.1' });
      const { body } = program.body[0];
      this.#value = getStaticTOMLValue(program);
      this.#tables = body.filter((node) => node.type === 'TOMLTable');
      this.#pairs = body.flatMap((node) =>
        node.type === 'TOMLTable' ? pairsIn(node.body, node.resolvedKey) : pairsIn([node], []),
      );
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw syntaxError(file, text, error.index, `not valid TOML (${error.message.toLowerCase()})`);
    }
  }

  get(path: Path): unknown {
    return path.reduce(
      (at, key) => (isTable(at) && Object.hasOwn(at, key) ? at[key] : undefined),
      this.#value,
    );
  }

  members(path: Path): [string, unknown][] {
    const table = this.get(path);
    return isTable(table) ? Object.entries(table) : [];
  }

  source(path: Path): string | undefined {
    const pair = this.#pairAt(path);
    if (pair) return this.text.slice(...pair.node.value.range);
    const value = this.get(path);
    return value === undefined ? undefined : printToml(value);
  }

  set(path: Path, value: unknown): TomlText {
    return this.setSource(path, printToml(value));
  }

  /** A new key goes after another of the same table, which must have one. */
  setSource(path: Path, source: string): TomlText {
    const { text } = this;
    const existing = this.#pairAt(path);
    if (existing) return new TomlText(this.file, splice(text, existing.node.value.range, source));
    if (this.get(path) !== undefined) return this.remove(path).setSource(path, source);
    const parent = path.slice(0, -1);
    const sibling = this.#pairs.findLast(
      (pair) =>
        startsWith(parent, pair.table) && pair.path.length > parent.length && startsWith(pair.path, parent),
    );
    if (!sibling) throw syntaxError(this.file, text, 0, `${parent.join('.')} has no keys`);
    const [start, end] = sibling.node.range;
    const pair = `${path.slice(sibling.table.length).map(printKey).join('.')} = ${source}`;
    if (sibling.node.parent.type === 'TOMLInlineTable') {
      return new TomlText(this.file, splice(text, [end, end], `, ${pair}`));
    }
    const at = end + text.slice(end).search(/\r?\n|$/);
    return new TomlText(this.file, splice(text, [at, at], lineEndOf(text) + indentAt(text, start) + pair));
  }

  /** Comments stay, also in a table whose header goes. */
  remove(path: Path): TomlText {
    const text = this.#withoutOnePart(path);
    return text === undefined ? this : new TomlText(this.file, text).remove(path);
  }

  #withoutOnePart(path: Path): string | undefined {
    const { text } = this;
    const node = this.#pairs.find((pair) => startsWith(pair.path, path))?.node;
    if (!node) {
      const empty = this.#tables.find((table) => startsWith(table.resolvedKey, path));
      return empty && cut(text, empty.range);
    }
    if (node.parent.type !== 'TOMLInlineTable') return cut(text, node.range);
    const at = node.parent.body.indexOf(node);
    const [before, after] = [node.parent.body[at - 1], node.parent.body[at + 1]];
    return splice(
      text,
      after ? [node.range[0], after.range[0]] : [before?.range[1] ?? node.range[0], node.range[1]],
    );
  }

  #pairAt(path: Path): Pair | undefined {
    return this.#pairs.find((pair) => pair.path.length === path.length && startsWith(pair.path, path));
  }
}

function pairsIn(nodes: AST.TOMLKeyValue[], table: Path): Pair[] {
  return nodes.flatMap((node) => {
    const path = [...table, ...getStaticTOMLValue(node.key)];
    return [
      { node, table, path },
      ...(node.value.type === 'TOMLInlineTable' ? pairsIn(node.value.body, path) : []),
    ];
  });
}
