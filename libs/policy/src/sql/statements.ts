import type {
  AlterTableCmd,
  CopyStmt,
  DeleteStmt,
  DoStmt,
  DropStmt,
  Node,
  RenameStmt,
  TransactionStmt,
} from 'libpg-query';
import { readKeywords } from './keywords.ts';
import type { SqlEffect } from './reading.ts';

/** The statements whose tables all show in their text, so that a capability can allow them. */
export const CHECKABLE_STATEMENTS = [
  'select',
  'insert',
  'update',
  'delete',
  'merge',
  'explain',
  'show',
  'transaction',
  'lock',
  'create',
  'alter',
  'drop',
  'truncate',
] as const;

type Statement = readonly [name: string, effect: SqlEffect];

/** By the parser's node type. One that is not here is named after its type, and writes. */
const STATEMENTS: Record<string, Statement | ((node: never) => Statement | undefined)> = {
  SelectStmt: ['select', 'read'],
  ExplainStmt: ['explain', 'read'],
  VariableShowStmt: ['show', 'read'],
  VariableSetStmt: ['set', 'read'],
  IndexStmt: ['create', 'write'],
  ViewStmt: ['create', 'write'],
  CreateTableAsStmt: ['create', 'write'],
  CreatedbStmt: ['create database', 'write'],
  DropdbStmt: ['drop database', 'destroy'],
  AlterTableStmt: ['alter', 'write'],
  RenameStmt: ({ renameType }: RenameStmt) => [renameType === 'OBJECT_COLUMN' ? 'alter' : 'rename', 'write'],
  TruncateStmt: ['truncate', 'destroy'],
  UpdateStmt: (node: DeleteStmt) => ['update', picksRows(node.whereClause) ? 'write' : 'destroy'],
  DeleteStmt: (node: DeleteStmt) => ['delete', picksRows(node.whereClause) ? 'write' : 'destroy'],
  DropStmt: (node: DropStmt) => [dropsTables(node) ? 'drop' : `drop ${words(node.removeType)}`, 'destroy'],
  CopyStmt: (node: CopyStmt) => ['copy', node.is_from || node.filename ? 'write' : 'read'],
  TransactionStmt: ({ kind }: TransactionStmt) =>
    kind?.includes('PREPARE') ? ['prepared transaction', 'write'] : ['transaction', 'read'],
  DoStmt: ({ args = [] }: DoStmt) => {
    const body = args.flatMap((arg) => ('DefElem' in arg ? stringsOf([arg.DefElem.arg]) : [])).join(';');
    return ['do', readKeywords(body, '').effect === 'destroy' ? 'destroy' : 'write'];
  },

  // Clauses that do the work of another statement.
  intoClause: ['create', 'write'],
  LockingClause: ['lock', 'write'],
  AlterTableCmd: ({ subtype }: AlterTableCmd) => ['alter', subtype === 'AT_DropColumn' ? 'destroy' : 'write'],
  onConflictClause: ({ action }: { action: string }) =>
    action === 'ONCONFLICT_UPDATE' ? ['update', 'write'] : undefined,
  MergeWhenClause: ({ commandType }: { commandType: string }) =>
    commandType === 'CMD_NOTHING' ? undefined : [words(commandType), 'write'],
};

/** The statement that a node of the syntax tree is, if it is one. */
export function statementOf(type: string, node: object): Statement | undefined {
  const known = STATEMENTS[type];
  if (known) return typeof known === 'function' ? known(node as never) : known;
  if (!/^[A-Z]\w*Stmt$/.test(type)) return undefined;
  const name = type.slice(0, -'Stmt'.length).replaceAll(/\B[A-Z]/g, ' $&');
  return [name.toLowerCase(), name.startsWith('Drop') ? 'destroy' : 'write'];
}

export function dropsTables({ removeType = 'OBJECT_TABLE' }: DropStmt): boolean {
  return ['OBJECT_TABLE', 'OBJECT_VIEW', 'OBJECT_MATVIEW'].includes(removeType);
}

export function stringsOf(nodes: readonly (Node | undefined)[] = []): string[] {
  return nodes.flatMap((node) => (node && 'String' in node ? [node.String.sval ?? ''] : []));
}

/** `OBJECT_FOREIGN_TABLE` is `foreign table`. */
function words(constant = ''): string {
  return constant.toLowerCase().split('_').slice(1).join(' ');
}

/** Whether a WHERE depends on the row: `true`, `1 = 1`, `id = id` and `id = 7 OR true` do not. */
function picksRows(where: Node | undefined): boolean {
  if (!where) return false;
  if ('BoolExpr' in where) {
    const { boolop, args = [] } = where.BoolExpr;
    return boolop === 'OR_EXPR' ? args.every(picksRows) : args.some(picksRows);
  }
  if ('A_Expr' in where && shapeOf(where.A_Expr.lexpr) === shapeOf(where.A_Expr.rexpr)) return false;
  return /"(?:ColumnRef|CurrentOfExpr)":/.test(JSON.stringify(where));
}

function shapeOf(node: Node | undefined): string | undefined {
  return node && JSON.stringify(node, (key, value: unknown) => (key === 'location' ? undefined : value));
}
