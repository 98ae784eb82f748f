import { type Bus, EventReader, eventsOf, type Partition, type Publisher } from '#bus';
import {
  type AuditEvent,
  MATCH_SUBJECTS,
  matchId,
  matchSubject,
  PARTITION_SUBJECTS,
  partitionSubject,
  timeNow,
} from '#events';
import type { Match } from '#policy';

/** Publishes the matches of one partition, each once. */
export class MatchPublisher {
  private constructor(
    private readonly publisher: Publisher,
    private readonly published: Set<string>,
  ) {}

  /**
   * The stream refuses a repeated id only for a while, and a matcher may be down for longer. So this reads what
   * was published since the partition's last commit, which the stream still holds.
   */
  static async open(
    bus: Bus,
    publisher: Publisher,
    { number, committed }: Partition,
  ): Promise<MatchPublisher> {
    const published = new Set<string>();
    const reader = await EventReader.open(bus.link, committed, MATCH_SUBJECTS);
    try {
      for (let left = reader.waiting, batch; left > 0 && (batch = await reader.next());) {
        left -= batch.messages.length;
        for (const { event } of eventsOf(batch)) {
          if (partitionSubject(event.session_id ?? '') === PARTITION_SUBJECTS[number])
            published.add(event.id);
        }
      }
    } finally {
      await reader.close();
    }
    return new MatchPublisher(publisher, published);
  }

  async publish(matches: AuditEvent[]): Promise<void> {
    const results = await Promise.all(
      matches
        .filter(({ id }) => !this.published.delete(id))
        .map((match) =>
          this.publisher.publish(matchSubject(match.workspace), JSON.stringify(match), match.id),
        ),
    );
    if (results.some((result) => result !== 'stored' && result !== 'duplicate')) {
      throw new Error('the event stream takes no events');
    }
  }
}

/** `call` is the decision on the call that completed the chain. */
export function matchEvent({ sequence, callIds }: Match, call: AuditEvent, shadow: boolean): AuditEvent {
  const { workspace, session_id = '', sub, scp, wid, exec_id, call_id = '', tool_name } = call;
  const { rule, actions } = sequence;
  const cause = `rule ${rule.id} matched a chain of ${callIds.length} calls`;
  return {
    id: matchId(rule.id, session_id, call_id),
    time: timeNow(),
    type: 'SequenceMatched',
    workspace,
    session_id,
    sub,
    scp,
    wid,
    exec_id,
    call_id,
    tool_name,
    rule_id: rule.id,
    rule_label: rule.label,
    policy_id: call.policy_id,
    policy_version: call.policy_version,
    call_ids: callIds,
    actions: shadow ? [] : [...actions],
    shadow: shadow || undefined,
    reason: shadow ? `[shadow] would ${actions.join(', ') || 'report'}: ${cause}` : cause,
  };
}
