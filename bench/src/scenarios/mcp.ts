import { fileURLToPath } from 'node:url';
import { bearerHeader } from '../harness/agent.ts';
import { startCallward } from '../harness/callward.ts';
import { compare, type Contender, report } from '../harness/compare.ts';
import { fire, type Shot } from '../harness/load.ts';
import { legacyClient, type McpShot, modernClient } from '../harness/mcp-client.ts';
import { nextNote, NOTES_CONTEXT } from '../harness/notes.ts';
import { type Peer, peersBefore } from '../harness/peers.ts';
import { startProgram } from '../harness/programs.ts';
import { rulesThatMiss } from '../harness/rules.ts';
import { lasting } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const STDIO_UPSTREAM = fileURLToPath(new URL('../programs/stdio-upstream.js', import.meta.url));

/** `prefix` is what the endpoint puts before a tool's name. */
type Aim = (shot: McpShot, prefix: string) => Shot;

interface Load {
  title: string;
  aim: Aim;
  seconds: number;
  connections: number;
}

const echo =
  (textBytes: number): Aim =>
  (shot, prefix) => {
    const { args, expected } = nextNote(textBytes);
    return shot('tools/call', { name: `${prefix}echo`, arguments: args }, expected);
  };
const list: Aim = (shot) => shot('tools/list', {}, 'update_record_2000');
const large: Aim = (shot, prefix) =>
  shot('tools/call', { name: `${prefix}export`, arguments: {} }, 'the end');

const SMALL_CALLS: Load[] = [
  { title: 'tools/call, 32 callers', aim: echo(200), seconds: 3, connections: 32 },
  { title: 'tools/call, one caller', aim: echo(200), seconds: 1, connections: 1 },
];

/** The MCP endpoint in front of a stdio server. */
export const mcp: Scenario = async (own) => {
  const callward = own(await startInFrontOf({ command: process.execPath, args: [STDIO_UPSTREAM] }));
  await run('MCP to stdio', callward, {}, peersBefore('stdio'), [
    ...SMALL_CALLS,
    { title: 'tools/list of 2,000 tools, 4 callers', aim: list, seconds: 0.6, connections: 4 },
    { title: 'a 4 MiB result, 4 callers', aim: large, seconds: 0.6, connections: 4 },
  ]);
};

/** The MCP endpoint in front of an HTTP server. The server alone shows how much faster it and the load can go. */
export const mcpHttp: Scenario = async (own) => {
  const { url, pid } = own(await startProgram('upstream'));
  const callward = own(await startInFrontOf({ url }));
  const pids = { upstream: pid };
  const direct: Peer = { name: 'no gateway', url, upstream: 'http', headers: {}, prefix: '', pids };
  await run(
    'MCP to HTTP',
    callward,
    pids,
    [...peersBefore('http'), direct],
    [
      ...SMALL_CALLS,
      { title: '100 KB each way, 4 callers', aim: echo(100_000), seconds: 0.6, connections: 4 },
    ],
  );
};

/** With a 100-rule policy, and every call audited. */
const startInFrontOf = (connector: object) =>
  startCallward({
    connectors: { notes: connector },
    contexts: [NOTES_CONTEXT],
    policies: [{ name: 'hundred', is_default: true, rules: rulesThatMiss(100, 'notes') }],
  });

async function run(
  heading: string,
  callward: Awaited<ReturnType<typeof startCallward>>,
  pids: Contender['pids'],
  peers: Peer[],
  loads: Load[],
): Promise<void> {
  const [url, headers] = [`${callward.gatewayUrl}/mcp`, await bearerHeader(callward.launcher, 'agent')];
  const eras = { '2025-11-25': await legacyClient(url, headers), '2026-07-28': modernClient(url, headers) };
  // The first listing waits for the tools to be pinned.
  await fire([url], [eras['2025-11-25']('tools/list', {}, 'notes__echo')], 1);
  const clients = await Promise.all(
    peers.map(async (peer) => ({ ...peer, shot: await legacyClient(peer.url, peer.headers) })),
  );

  for (const { title, aim, seconds, connections } of loads) {
    const shots = (shot: McpShot, prefix: string) => (length: number) =>
      Array.from({ length }, () => aim(shot, prefix));
    const ours = Object.entries(eras).map(([era, shot]) =>
      callward.contender(`Callward, ${era}`, shots(shot, 'notes__'), pids, aim === list ? 0 : 2),
    );
    const theirs = clients.map((peer) => ({
      ...peer,
      urls: [peer.url],
      prepare: shots(peer.shot, peer.prefix),
      mayFail: true,
    }));
    report(`${heading}: ${title}`, await compare([...ours, ...theirs], lasting(seconds), connections));
  }
}
