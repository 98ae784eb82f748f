import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import {
  cut,
  indentAt,
  lineEndOf,
  type Path,
  type Range,
  type SettingsText,
  splice,
  syntaxError,
  withoutByteOrderMark,
} from './settings-text.ts';

const endOf = (node: Node) => node.offset + node.length;
const rangeOf = (node: Node): Range => [node.offset, endOf(node)];
const keyOf = (member: Node) => String(member.children?.[0]?.value);
// `getNodeValue` makes objects with no prototype, which equal no others.
const valueOf = (node?: Node): unknown => node && structuredClone(getNodeValue(node));

/** JSON, in which editors also allow comments and trailing commas. The parser's own edits drop comments. */
export class JsonText implements SettingsText {
  readonly #root: Node;

  constructor(
    private readonly file: string,
    readonly text: string,
  ) {
    const errors: ParseError[] = [];
    const root = parseTree(withoutByteOrderMark(text), errors, { allowTrailingComma: true });
    const [error] = errors;
    if (!root || error) {
      const fault = error ? printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&') : 'empty';
      throw syntaxError(file, text, error?.offset ?? text.length, `not valid JSON (${fault.toLowerCase()})`);
    }
    this.#root = root;
  }

  get(path: Path): unknown {
    return valueOf(this.#find(path));
  }

  members(path: Path): [string, unknown][] {
    const holders = this.#findAll(path).filter(({ type }) => type === 'object');
    return holders.flatMap(({ children = [] }) =>
      children.map((member): [string, unknown] => [keyOf(member), valueOf(member.children?.[1])]),
    );
  }

  source(path: Path): string | undefined {
    const node = this.#find(path);
    return node && this.text.slice(...rangeOf(node));
  }

  /** The parent must exist. An index past the end of a list adds to it. */
  set(path: Path, value: unknown): JsonText {
    const step = /^[ \t]+(?=")/m.exec(this.text)?.[0] ?? '  ';
    const isFlat = Array.isArray(value) && value.every((item) => typeof item === 'string');
    const printed = isFlat
      ? `[${value.map((item) => JSON.stringify(item)).join(', ')}]`
      : JSON.stringify(value, null, step);
    return this.#put(path, (indent) =>
      indent === undefined
        ? printed.replace(/\n\s*/g, ' ')
        : printed.replaceAll('\n', lineEndOf(this.text) + indent),
    );
  }

  setSource(path: Path, source: string): JsonText {
    return this.#put(path, () => source);
  }

  remove(path: Path): JsonText {
    const node = this.#find(path);
    if (!node) return this;
    const item = node.parent?.type === 'property' ? node.parent : node;
    const siblings = item.parent?.children ?? [];
    const before = siblings[siblings.indexOf(item) - 1];
    const [ownComma, earlierComma] = [this.#commaAfter(item), before && this.#commaAfter(before)];
    let text = cut(ownComma ? splice(this.text, ownComma) : this.text, rangeOf(item));
    if (!ownComma && earlierComma) text = splice(text, earlierComma);
    // A key may be there twice.
    const edited = new JsonText(this.file, text);
    return item === node ? edited : edited.remove(path);
  }

  /** `print` is given the indent of the value's line, unless its parent is written on one line. */
  #put(path: Path, print: (indent?: string) => string): JsonText {
    const { text } = this;
    const parent = this.#find(path.slice(0, -1));
    const name = path.at(-1);
    if (parent?.type !== (typeof name === 'number' ? 'array' : 'object')) {
      const wanted = typeof name === 'number' ? 'a list' : 'an object';
      throw syntaxError(this.file, text, parent?.offset ?? 0, `this must be ${wanted}`);
    }
    const last = parent.children?.at(-1);
    const isOneLine = last && !/[\r\n]/.test(text.slice(...rangeOf(parent)));
    const outer = indentAt(text, parent.offset);
    const inner = last ? indentAt(text, last.offset) : outer + (/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ');
    const value = print(isOneLine ? undefined : inner);
    const existing = this.#find(path);
    if (existing) return new JsonText(this.file, splice(text, rangeOf(existing), value));

    const eol = lineEndOf(text);
    const close = endOf(parent) - 1;
    const at = text.slice(0, close).trimEnd().length;
    const hasComma = last && this.#commaAfter(last);
    const item = `${typeof name === 'number' ? '' : `${JSON.stringify(name)}: `}${value}${hasComma ? ',' : ''}`;
    const closing = last || /[\r\n]/.test(text.slice(at, close)) ? '' : eol + outer;
    const added = splice(text, [at, at], (isOneLine ? ' ' : eol + inner) + item + closing);
    return new JsonText(
      this.file,
      last && !hasComma ? splice(added, [endOf(last), endOf(last)], ',') : added,
    );
  }

  #commaAfter(node: Node): Range | undefined {
    const scanner = createScanner(this.text, true);
    scanner.setPosition(endOf(node));
    scanner.scan();
    const at = scanner.getTokenOffset();
    return this.text[at] === ',' ? [at, at + 1] : undefined;
  }

  /** Of two keys with one name, clients read the last. */
  #find(path: Path): Node | undefined {
    return path.reduce<Node | undefined>((node, key) => node && childrenAt(node, key).at(-1), this.#root);
  }

  #findAll(path: Path): Node[] {
    return path.reduce((nodes, key) => nodes.flatMap((node) => childrenAt(node, key)), [this.#root]);
  }
}

function childrenAt({ type, children = [] }: Node, key: string | number): Node[] {
  if (typeof key === 'number') return type === 'array' ? children.slice(key, key + 1) : [];
  if (type !== 'object') return [];
  return children.flatMap((member) => (keyOf(member) === key ? (member.children?.slice(1) ?? []) : []));
}
