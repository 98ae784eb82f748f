import { JetStreamApiCodes } from '@nats-io/jetstream';
import { createInbox, headers, type Msg, type MsgHdrs, type NatsConnection } from '@nats-io/transport-node';
import { InFlight } from '#runtime';
import type { Bus } from './bus.ts';
import { inboxPrefixOf } from './permissions.ts';

/** `refused`: certainly not stored. `unknown`: no clear answer came, so it may be stored. */
export type PublishResult = 'stored' | 'duplicate' | 'refused' | 'unknown';

/** The number of the stored message, or why there is none. */
export type AppendResult = number | 'no_stream' | 'conflict' | 'subject_full' | 'refused' | 'unknown';

// Five seconds are counted in sweeps, and not on the clock: while the event loop is busy, answers wait unread.
const SWEEP_MS = 250;
const ACK_TIMEOUT_SWEEPS = 21;
/** Far below the 1 MiB that NATS takes by default, at three bytes to a character too. */
const GATHERED_CHARS = 100_000;
const RETRIES = 3;
const RETRY_PAUSE_MS = 20;
const DUPLICATE_IN_PROCESS = 10158;

interface Ack {
  seq?: number;
  duplicate?: boolean;
  error?: { err_code?: number; description?: string };
}

/** An empty reply means that no stream listens on the subject. */
const NO_STREAM: Ack = { error: {} };

interface Publication {
  subject: string;
  data: string;
  headers: MsgHdrs | undefined;
  deadline: number;
  retries: number;
  settle(result: PublishResult, ack?: Ack): void;
}

/**
 * Publishes to a stream and waits for its acknowledgement. The messages of one event-loop turn leave in one
 * write and share one inbox, which costs a fraction of the client's own request for each message.
 */
export class Publisher {
  #inbox = '';
  readonly #sent = new InFlight<Publication>();
  #sweeps = 0;
  readonly #sweeper = setInterval(() => this.#giveUpOn(++this.#sweeps), SWEEP_MS).unref();
  #queued: Publication[] = [];
  readonly #gathering = new Map<string, { publication: Publication; result: Promise<PublishResult> }>();
  #listeningOn?: NatsConnection;
  #lastNumber = 0;

  constructor(private readonly bus: Bus) {
    bus.on('down', () => this.#giveUpOn(Infinity));
  }

  /** Never rejects. With an `id`, the stream stores the message once within its duplicate window. */
  publish(subject: string, data: string, id?: string): Promise<PublishResult> {
    return new Promise((settle) => this.#start(subject, data, header('Nats-Msg-Id', id), settle));
  }

  /** Never rejects. The lines that one event-loop turn gives a subject are stored together, or not at all. */
  publishLine(subject: string, line: string): Promise<PublishResult> {
    const open = this.#gathering.get(subject);
    if (open && open.publication.data.length + line.length < GATHERED_CHARS) {
      open.publication.data += `\n${line}`;
      return open.result;
    }
    const result = this.publish(subject, line);
    const publication = this.#queued.at(-1);
    if (publication) this.#gathering.set(subject, { publication, result });
    return result;
  }

  /** Never rejects. With `after`, the message is stored only if that is the subject's last one (0: it has none). */
  append(subject: string, data: string, after?: number): Promise<AppendResult> {
    const expected = header('Nats-Expected-Last-Subject-Sequence', after?.toString());
    return new Promise((resolve) =>
      this.#start(subject, data, expected, (result, ack) => resolve(readAppend(result, ack))),
    );
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.#giveUpOn(Infinity);
  }

  #start(subject: string, data: string, headers: MsgHdrs | undefined, settle: Publication['settle']): void {
    this.#queue({ subject, data, headers, deadline: this.#sweeps + ACK_TIMEOUT_SWEEPS, retries: 0, settle });
  }

  #queue(publication: Publication): void {
    if (this.#queued.push(publication) === 1) setImmediate(() => this.#flush());
  }

  #flush(): void {
    const batch = this.#queued;
    this.#queued = [];
    if (this.#gathering.size > 0) this.#gathering.clear();
    for (const publication of batch) {
      try {
        this.#send(publication);
      } catch {
        publication.settle('refused');
      }
    }
  }

  #send(publication: Publication): void {
    const { nats, user } = this.bus.link;
    if (this.#listeningOn !== nats) {
      this.#inbox = `${createInbox(inboxPrefixOf(user))}.`;
      nats.subscribe(`${this.#inbox}*`, {
        callback: (error, reply) => (error ? undefined : this.#onReply(reply)),
      });
      this.#listeningOn = nats;
    }
    const number = ++this.#lastNumber;
    const data = Buffer.from(publication.data);
    nats.publish(publication.subject, data, {
      reply: this.#inbox + number,
      headers: publication.headers,
    });
    this.#sent.set(number, publication);
  }

  #onReply(reply: Msg): void {
    const number = Number(reply.subject.slice(this.#inbox.length));
    const publication = this.#sent.get(number);
    if (!publication) return;
    this.#sent.delete(number);
    const ack = reply.data.length === 0 ? NO_STREAM : reply.json<Ack>();
    const result = readAck(ack);
    if (result === 'unknown' && publication.retries++ < RETRIES) {
      setTimeout(() => this.#queue(publication), RETRY_PAUSE_MS);
    } else {
      publication.settle(result, ack);
    }
  }

  #giveUpOn(sweep: number): void {
    for (const [number, publication] of this.#sent) {
      if (publication.deadline > sweep) continue;
      this.#sent.delete(number);
      publication.settle('unknown');
    }
  }
}

function header(name: string, value: string | undefined): MsgHdrs | undefined {
  if (value === undefined) return undefined;
  const one = headers();
  one.append(name, value);
  return one;
}

// While another message with this id is on its way to the store, or after a full stream refused one, the
// server calls this one a duplicate although nothing is stored yet.
function readAck({ seq, duplicate, error }: Ack): PublishResult {
  if (error) return error.err_code === DUPLICATE_IN_PROCESS ? 'unknown' : 'refused';
  if (!seq) return 'unknown';
  return duplicate ? 'duplicate' : 'stored';
}

function readAppend(result: PublishResult, ack: Ack = {}): AppendResult {
  const { err_code: code, description } = ack.error ?? {};
  if (result === 'stored' && ack.seq) return ack.seq;
  if (ack === NO_STREAM) return 'no_stream';
  if (
    code === JetStreamApiCodes.StreamWrongLastSequence ||
    code === JetStreamApiCodes.StreamWrongLastSequenceUnknown
  )
    return 'conflict';
  // Its code is that of every failure to store.
  if (description === 'maximum messages per subject exceeded') return 'subject_full';
  return result === 'refused' ? result : 'unknown';
}
