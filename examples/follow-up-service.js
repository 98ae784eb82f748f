// A follow-up service of your own: it hears of each match, and halts the session through the operator API.
// `callward subscriber --workspace default` prints the four NATS values. CALLWARD_TOKEN is a developer's key.
import { connect } from '@nats-io/transport-node';

const { NATS_URL, NATS_USER, NATS_PASSWORD, NATS_SUBJECT, CALLWARD_URL, CALLWARD_TOKEN } = process.env;

const nats = await connect({
  servers: NATS_URL,
  user: NATS_USER,
  pass: NATS_PASSWORD,
  maxReconnectAttempts: -1,
});
// Copies of this service that share a queue each get a share of the matches.
const matches = nats.subscribe(NATS_SUBJECT, { queue: 'my-follow-up' });
await nats.flush();
console.log(`listening on ${NATS_SUBJECT}`);

for await (const message of matches) {
  const { session_id, rule_id, call_ids, shadow } = message.json();
  if (shadow) continue;
  const outcome = await fetch(`${CALLWARD_URL}/api/workspace/halt`, {
    method: 'PUT',
    headers: { authorization: `Bearer ${CALLWARD_TOKEN}`, 'content-type': 'application/json' },
    body: JSON.stringify({
      halted: true,
      session_id,
      reason: `${call_ids.length} calls matched rule ${rule_id}`,
    }),
  }).then(
    ({ ok, status }) => (ok ? 'halted' : `got ${status} for`),
    () => 'could not reach Callward for',
  );
  console.log(`${outcome} ${session_id}`);
}
