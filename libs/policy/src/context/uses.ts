import { UNKNOWN } from '../action/action.ts';
import { actionOf } from '../action/read.ts';
import { stringsIn } from '../call/arguments.ts';
import type { Call } from '../call/call.ts';
import { withDefaults } from '../call/defaults.ts';
import { readSql } from '../sql/read-sql.ts';
import { isPlain } from './command-constraint.ts';
import { pathsIn } from './path-arguments.ts';
import { normalisePath } from './path.ts';

/** What the constraints of a capability find in a call. What they cannot read is given as "", which no list takes. */
export function usesOf(call: Call) {
  const args = withDefaults(call.args, call.inputSchema);
  const action = actionOf(call, args);
  const { paths, programs, contacts, unread } = action;
  const inside = paths.filter(({ from }) => from !== 'argument').map(({ path }) => path);
  const hidden = unread.has('line') || unread.has('program') ? [UNKNOWN] : [];
  const texts = stringsIn(args);
  return {
    /** Any of these may be what `path_args` or `sql_args` names. */
    texts,
    readAsSql: () => texts.map(readSql),
    paths: [...pathsIn(args, undefined), ...inside, ...hidden].map((written) => {
      const path = typeof written === 'string' && normalisePath(written);
      return typeof path === 'string' ? path : '';
    }),
    programs: isPlain(action) ? programs.map(({ words }) => words) : [['']],
    hosts: [
      ...contacts.map(({ host }) => host.name ?? host.address?.toString() ?? ''),
      ...(unread.has('host') || hidden.length > 0 ? [''] : []),
    ],
  };
}
