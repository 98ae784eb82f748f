import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { type Bucket, Bus, AtomicStore, nextMessage, Publisher } from '#bus';
import { repeat, type Repeating } from '#runtime';
import { endHold, type Hold, holdsBucket, noHolds, type Review, scopedId } from '#state';
import { ApprovalRow, Outbox } from '#store';
import { endApproval } from './end.ts';

// No call can use an approval that is past its deadline, was lost with NATS, or whose session has ended.
const IS_VOID = `(expires_at <= :now OR epoch < :epoch OR EXISTS (
  SELECT FROM sessions WHERE (sessions.workspace, sessions.id) = (approval.workspace, approval.session_id)
  AND (sessions.revoked_at IS NOT NULL OR sessions.expires_at <= :now)))`;

/** Keeps the record in Postgres and the holds in NATS in step. Any number of replicas may do so at once. */
@Injectable()
export class Holds implements OnApplicationBootstrap, OnModuleDestroy {
  readonly #bucket: Bucket;
  readonly #publisher: Publisher;
  readonly #atomicStore: AtomicStore<Hold[]>;
  #read = { epoch: 0, seq: 0 };
  #catchingUp: Promise<unknown> = Promise.resolve();
  #tending?: Repeating;

  constructor(
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly bus: Bus,
  ) {
    this.#bucket = holdsBucket(bus);
    this.#publisher = new Publisher(bus);
    this.#atomicStore = new AtomicStore(this.#bucket, this.#publisher);
  }

  onApplicationBootstrap(): void {
    this.#tending = repeat('tending approvals', 1000, async () => {
      await this.catchUp();
      for (const row of await this.store.manager.findBy(ApprovalRow, { delivered: false }))
        await this.deliver(row);
    });
  }

  async onModuleDestroy(): Promise<void> {
    await this.#tending?.stop();
    this.#publisher.close();
  }

  /** Records what gateways have opened and used so far, and expires what is due. */
  catchUp(): Promise<void> {
    const turn = this.#catchingUp.then(() => this.#readChanges()).then(() => this.#expire());
    this.#catchingUp = turn.catch(() => undefined);
    return turn;
  }

  /** Tells the gateways how an approval ended, which also erases its arguments. */
  async deliver({ id, workspace, session_id, state, reason }: ApprovalRow): Promise<void> {
    if (state === 'pending') return;
    const told = state === 'rejected' && reason ? reason : undefined;
    await this.#atomicStore.update(scopedId(workspace, session_id), noHolds, endHold(id, state, told));
    await this.store.manager.update(ApprovalRow, id, { delivered: true });
  }

  async reviewsOf(rows: ApprovalRow[]): Promise<Map<string, Review | undefined>> {
    const keys = new Set(rows.map(({ workspace, session_id }) => scopedId(workspace, session_id)));
    const found = await Promise.all([...keys].map((key) => this.#atomicStore.read(key)));
    return new Map(found.flatMap((holds) => holds?.state ?? []).map(({ id, review }) => [id, review]));
  }

  /** Digests of the held call's unknown targets. */
  async targetsOf({ id, workspace, session_id }: ApprovalRow): Promise<string[]> {
    const holds = await this.#atomicStore.read(scopedId(workspace, session_id));
    return holds?.state.find((hold) => hold.id === id)?.targets ?? [];
  }

  async #readChanges(): Promise<void> {
    const bucket = this.#bucket;
    const epoch = await bucket.epoch().catch(() => bucket.ensure().then(() => bucket.epoch()));
    if (epoch !== this.#read.epoch) this.#read = { epoch, seq: 0 };
    for (
      let message;
      (message = await nextMessage(this.bus.link, bucket.stream, bucket.subject('>'), this.#read.seq + 1));
    ) {
      // A key that somebody deleted by hand leaves an empty message.
      const holds = message.data.length > 0 ? message.json<Hold[]>() : [];
      const rows = holds.map((hold) => rowOf(hold, epoch));
      const insert = this.store.createQueryBuilder().insert().into(ApprovalRow).values(rows);
      if (rows.length > 0)
        await insert.orUpdate(['used'], ['id'], { skipUpdateIfNoValuesChanged: true }).execute();
      this.#read.seq = message.seq;
    }
  }

  async #expire(): Promise<void> {
    const due = (manager = this.store.manager) =>
      manager
        .createQueryBuilder(ApprovalRow, 'approval')
        .where(`(state = 'pending' OR (state = 'approved' AND NOT used)) AND ${IS_VOID}`)
        .setParameters({ now: new Date(), epoch: this.#read.epoch });
    if (!(await due().getExists())) return;
    await this.outbox.write(async (change) => {
      for (const row of await due(change.tx).orderBy('id').setLock('pessimistic_write').getMany()) {
        if (row.state === 'pending') await endApproval(change, row, 'expired');
        else await change.tx.update(ApprovalRow, row.id, { state: 'expired' });
      }
    });
  }
}

function rowOf(hold: Hold, epoch: number): ApprovalRow {
  const {
    id,
    workspace,
    session_id,
    state,
    sub,
    oid,
    context,
    tool_name,
    rule_id,
    rule_label,
    approvers,
    sources,
  } = hold;
  return {
    id,
    workspace,
    session_id,
    request: { sub, oid, context, tool_name, rule_id, rule_label, approvers, sources },
    state: state === 'used' ? 'approved' : state,
    used: state === 'used',
    expires_at: new Date(hold.expires_at),
    decided_by: null,
    decided_at: null,
    reason: null,
    epoch,
    delivered: true,
  };
}
