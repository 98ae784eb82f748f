import { ensureEventStream } from '#bus';
import { newId, partitionSubject, timeNow } from '#events';
import { encodeEntry, keyOf, StateBuckets } from '#state';

/** Writes one entry of the gateways' state, as the outbox does. */
export async function putEntry(bus, change) {
  const buckets = new StateBuckets(bus);
  await Promise.all([buckets.ensure(), ensureEventStream(bus.link)]);
  await buckets.state.put(keyOf(change), encodeEntry(change));
}

/** Publishes a decision as a gateway does under a policy with sequences, and answers its call id. */
export async function publishCall(bus, fields) {
  const event = {
    id: newId(),
    time: timeNow(),
    type: 'ToolCallAuthorized',
    workspace: 'default',
    call_id: newId(),
    policy_version: 1,
    ...fields,
  };
  await bus.link.js.publish(partitionSubject(event.session_id), JSON.stringify(event));
  return event.call_id;
}
