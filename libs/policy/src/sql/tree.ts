import type {
  A_Indirection,
  ColumnRef,
  DropStmt,
  ExplainStmt,
  Node,
  ParseResult,
  RangeFunction,
  RangeVar,
  SelectStmt,
  WithClause,
} from 'libpg-query';
import {
  COLUMN_NAMED_BY_ALIAS,
  isBuiltIn,
  isHarmless,
  OPERATORS,
  RESULT_COLUMNS,
  TYPES,
} from './built-ins.ts';
import { type SqlEffect, type SqlName, type SqlReading, stronger } from './reading.ts';
import { dropsTables, statementOf, stringsOf } from './statements.ts';

const MAX_DEPTH = 1000;

/** Stands for the name of a function in FROM that PostgreSQL would have to work out. */
const ANY_ALIAS = '';

/** The WITH queries that a name can refer to, innermost first. */
interface Scope {
  readonly names: ReadonlySet<string | undefined>;
  readonly outer: Scope | undefined;
}

/** Undefined for a tree that is too deep to read. */
export function readTree(tree: ParseResult): SqlReading | undefined {
  return isDeeperThan(tree, MAX_DEPTH) ? undefined : new TreeReader().read(tree);
}

function isDeeperThan(node: unknown, depth: number): boolean {
  if (typeof node !== 'object' || node === null) return false;
  return depth === 0 || Object.values(node).some((child) => isDeeperThan(child, depth - 1));
}

/** Visits every node whatever its type, so that a table or a call is found in any clause. */
class TreeReader {
  readonly #statements = new Set<string>();
  readonly #tables = new Map<string, SqlName>();
  readonly #functions = new Map<string, SqlName>();
  #effect: SqlEffect = 'read';
  /** The alias of each function in FROM, with the columns that it is known to have. */
  readonly #functionColumns = new Map<string, ReadonlySet<string>>();
  readonly #qualifiedColumns: string[][] = [];

  read(tree: ParseResult): SqlReading {
    for (const statement of tree.stmts ?? []) {
      this.#visit('', statement, undefined);
      this.#findCallsWrittenAsColumns();
    }
    const functions = [...this.#functions.values()];
    return {
      statements: [...this.#statements],
      tables: [...this.#tables.values()],
      functions,
      effect: stronger(this.#effect, functions.every(isHarmless) ? 'read' : 'write'),
    };
  }

  /** `key` is the node's type, or the name of its field where the field has only one type. */
  #visit(key: string, node: unknown, outer: Scope | undefined): void {
    // `FOR UPDATE OF` names aliases, whose tables are in FROM.
    if (typeof node !== 'object' || node === null || key === 'lockedRels') return;
    const effectBefore = this.#effect;
    this.#noteStatement(key, node);
    this.#noteTables(key, node, outer);
    this.#noteFunctions(key, node);
    const { withClause } = node as { withClause?: WithClause };
    const scope = withClause ? this.#visitWith(withClause, outer) : outer;
    for (const [field, child] of Object.entries(node)) {
      if (field !== 'withClause') this.#visit(field, child, scope);
    }
    if (key === 'ExplainStmt' && !analyzes(node)) this.#effect = effectBefore;
  }

  /** Without RECURSIVE, a WITH query sees only those before it: its own name, or a later one, is a real table. */
  #visitWith({ ctes = [], recursive }: WithClause, outer: Scope | undefined): Scope {
    const names = new Set(recursive ? ctes.map(cteName) : []);
    const scope = { names, outer };
    for (const cte of ctes) {
      this.#visit('', cte, scope);
      names.add(cteName(cte));
    }
    return scope;
  }

  #noteStatement(key: string, node: object): void {
    // The rows of `INSERT ... VALUES` are no query.
    if (key === 'SelectStmt' && (node as SelectStmt).valuesLists && this.#statements.has('insert')) return;
    const statement = statementOf(key, node);
    if (statement) {
      this.#statements.add(statement[0]);
      this.#effect = stronger(this.#effect, statement[1]);
    }
    // It reaches tables that the text does not name.
    if ('behavior' in node && node.behavior === 'DROP_CASCADE') this.#statements.add('cascade');
  }

  #noteTables(key: string, node: object, scope: Scope | undefined): void {
    const { schemaname, relname } = node as RangeVar;
    // The target of a write is under a field's name, and is a real table even if a WITH query has its name.
    if (relname !== undefined && !(key === 'RangeVar' && !schemaname && isInScope(relname, scope))) {
      add(this.#tables, { schema: schemaname, name: relname });
    }
    if (key === 'DropStmt' && dropsTables(node)) {
      for (const table of (node as DropStmt).objects ?? []) {
        if ('List' in table) add(this.#tables, nameOf(table.List.items));
      }
    }
  }

  #noteFunctions(key: string, node: object): void {
    const { name, names, operName, useOp } = node as Record<string, Node[] | undefined>;
    if (key === 'funcname' || key === 'method') add(this.#functions, nameOf(node as Node[]));
    else if (key === 'typeName' || key === 'TypeName') this.#noteUnlessIn(TYPES, names);
    else if (key === 'A_Expr' && !('kind' in node && String(node.kind).includes('BETWEEN'))) {
      this.#noteUnlessIn(OPERATORS, name);
    } else if (key === 'SubLink' || key === 'SortBy') this.#noteUnlessIn(OPERATORS, operName ?? useOp);
    else if (key === 'RangeFunction') this.#noteFunctionColumns(node);
    else if (key === 'ColumnRef') {
      const { fields = [] } = node as ColumnRef;
      const parts = stringsOf(fields.slice(-2));
      if (parts.length === 2) this.#qualifiedColumns.push(parts);
    } else if (key === 'A_Indirection') {
      // `(value).name` is `name(value)` unless the value has such a field, which only the database knows.
      for (const field of stringsOf((node as A_Indirection).indirection)) this.#noteField(field);
    }
  }

  #noteUnlessIn(builtIns: ReadonlySet<string>, parts: Node[] | undefined): void {
    const name = parts && nameOf(parts);
    if (name && !isBuiltIn(name, builtIns)) add(this.#functions, name);
  }

  #noteField(name: string): void {
    if (!RESULT_COLUMNS.has(name)) add(this.#functions, { schema: undefined, name });
  }

  #noteFunctionColumns({ alias, coldeflist = [], functions: [first] = [] }: RangeFunction): void {
    const call = first && 'List' in first ? first.List.items?.[0] : undefined;
    const called = call && 'FuncCall' in call ? nameOf(call.FuncCall.funcname).name : ANY_ALIAS;
    const name = alias?.aliasname ?? called;
    const declared = [
      ...stringsOf(alias?.colnames),
      ...coldeflist.flatMap((column) => ('ColumnDef' in column && column.ColumnDef.colname) || []),
    ];
    if (declared.length === 0 && COLUMN_NAMED_BY_ALIAS.has(called)) declared.push(name);
    const earlier = this.#functionColumns.get(name);
    this.#functionColumns.set(name, new Set(declared.filter((column) => earlier?.has(column) ?? true)));
  }

  /** After `FROM unnest(paths) p`, `p` is a plain value, so `p.pg_read_file` is a call. */
  #findCallsWrittenAsColumns(): void {
    for (const [alias = '', column = ''] of this.#qualifiedColumns.splice(0)) {
      const lacksColumn = (name: string) => this.#functionColumns.get(name)?.has(column) === false;
      if (lacksColumn(alias) || lacksColumn(ANY_ALIAS)) this.#noteField(column);
    }
    this.#functionColumns.clear();
  }
}

function analyzes({ options = [] }: ExplainStmt): boolean {
  return options.some((option) => 'DefElem' in option && option.DefElem.defname === 'analyze');
}

function cteName(cte: Node): string | undefined {
  return 'CommonTableExpr' in cte ? cte.CommonTableExpr.ctename : undefined;
}

function isInScope(name: string, scope: Scope | undefined): boolean {
  return scope !== undefined && (scope.names.has(name) || isInScope(name, scope.outer));
}

/** A third part would be the database, which PostgreSQL accepts only if it is the current one. */
function nameOf(nodes: readonly Node[] | undefined): SqlName {
  const parts = stringsOf(nodes);
  return { schema: parts.at(-2), name: parts.at(-1) ?? '' };
}

function add(names: Map<string, SqlName>, name: SqlName): void {
  names.set(`${name.schema ?? ''}\0${name.name}`, name);
}
