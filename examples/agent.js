// Opens a session on the Callward that `npm start` runs, and makes one allowed and one refused call.
// Usage: CALLWARD_TOKEN=<admin key> node examples/agent.js
import { CallwardClient, CallwardError, openSession, revokeSession } from 'callward/client';

// Whoever launches agents holds the operator's key. An agent gets only its session.
const launcher = {
  url: process.env.CALLWARD_GATEWAY_URL ?? 'http://127.0.0.1:8089',
  token: process.env.CALLWARD_TOKEN,
};
const session = await openSession(launcher, { context: 'researcher' });

const agent = new CallwardClient(session);
const listing = await agent.callTool('fs.list_directory', { path: '.' });
console.log(listing.content[0].text);

try {
  await agent.callTool('fs.read_text_file', { path: '.env' });
} catch (error) {
  if (!(error instanceof CallwardError)) throw error;
  console.log(`Refused with ${error.code}: ${error.message}`);
}

await revokeSession(launcher, session.sessionId);
