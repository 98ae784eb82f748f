import { randomBytes } from 'node:crypto';
import { ChainVerifier, readLine, SigningKey } from '#audit';
import { createEvent } from '#events';
import { AuditTable } from '../../apps/audit-writer/src/audit-table.ts';
import { Chain } from '../../apps/audit-writer/src/chain.ts';
import { Retention } from '../../apps/audit-writer/src/retention.ts';
import { readRows } from '../../apps/audit-writer/src/rows.ts';
import { TrailExport } from '../../apps/control/src/audit/trail-export.ts';

export const newSigningKey = () => new SigningKey(randomBytes(32).toString('hex'));

/** An audit writer on a workspace of its own, without NATS. Pass `workspace` and `key` to start it again. */
export function trailOn(
  store,
  { workspace = crypto.randomUUID(), key = newSigningKey(), earlier = [] } = {},
) {
  const chain = new Chain(key, earlier);
  const table = new AuditTable(store, chain);
  const appendLines = (lines) => table.append(readRows(lines), { seq: 1, time: 0 });
  async function exported() {
    let text = '';
    for await (const part of new TrailExport(store).text(workspace)) text += part;
    return text.trimEnd().split('\n');
  }
  return {
    workspace,
    key,
    exported,
    appendLines,
    /** A number of plain events, or the fields of each. */
    append(events) {
      const fields = Array.isArray(events) ? events : Array.from({ length: events }, () => ({}));
      const plain = { type: 'ToolCallAuthorized', workspace, verdict: 'allow' };
      return appendLines(fields.map((own) => JSON.stringify(createEvent({ ...plain, ...own }))));
    },
    /** `$1` is the workspace. */
    sql: (text, ...values) => store.query(text, [workspace, ...values]),
    removeSignedBefore: (time) =>
      new Retention(store, chain, 1).removeDue(new AbortController().signal, time + 86_400_000),
    async verify({ trust = chain.trust, kept, lines } = {}) {
      const verifier = new ChainVerifier(workspace, trust, kept);
      let fault;
      for (const line of (lines ?? (await exported())).slice(1, -1)) fault ??= verifier.take(readLine(line));
      return { ...verifier.findings, head: verifier.head, fault: fault ?? verifier.finish() };
    },
  };
}
