import { fileURLToPath } from 'node:url';
import { startCallward } from '../harness/callward.ts';
import { compare, type Contender, report } from '../harness/compare.ts';
import type { Shot } from '../harness/load.ts';
import { legacyClient, type McpShot, modernClient } from '../harness/mcp-client.ts';
import { rulesThatMiss } from '../harness/rules.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const UPSTREAM = fileURLToPath(new URL('../programs/stdio-upstream.js', import.meta.url));

/** `prefix` is what the endpoint puts before a tool's name. */
type Aim = (shot: McpShot, prefix: string, n: number) => Shot;

const echo: Aim = (shot, prefix, n) => {
  const args = { path: `/workspace/notes/${n}.md`, text: `call ${n}.`.padEnd(200, ' and so on') };
  return shot('tools/call', { name: `${prefix}echo`, arguments: args }, `call ${n}.`);
};
const list: Aim = (shot) => shot('tools/list', {}, 'update_record_2000');
const large: Aim = (shot, prefix) =>
  shot('tools/call', { name: `${prefix}export`, arguments: {} }, 'the end');

const LOADS = [
  { title: 'tools/call, 32 callers', aim: echo, calls: 30_000, connections: 32 },
  { title: 'tools/call, one caller', aim: echo, calls: 2500, connections: 1 },
  { title: 'tools/list of 2,000 tools, 4 callers', aim: list, calls: 60, connections: 4 },
  { title: 'a 4 MiB result, 4 callers', aim: large, calls: 12, connections: 4 },
];

/**
 * Other MCP endpoints to measure, as `BENCH_MCP_PEERS="name=URL name=URL#pid"`. Each must stand in front of
 * `node dist/bench/src/programs/stdio-upstream.js`. With a process id, its CPU time is shown.
 */
function openPeers() {
  const entries = process.env['BENCH_MCP_PEERS']?.split(/\s+/).filter(Boolean) ?? [];
  return Promise.all(
    entries.map(async (entry) => {
      const [, name, url, pid] = /^([^=]+)=(http:[^#]+)(?:#(\d+))?$/.exec(entry) ?? [];
      if (!name || !url) throw new Error(`BENCH_MCP_PEERS: "${entry}" is not name=URL or name=URL#pid`);
      return { name, urls: [url], pids: pid ? { [name]: Number(pid) } : {}, shot: await legacyClient(url) };
    }),
  );
}

/** The MCP door in front of a stdio server, with a bearer session, a 100-rule policy and every call audited. */
export const mcp: Scenario = async (own) => {
  const callward = own(
    await startCallward({
      connectors: { notes: { command: process.execPath, args: [UPSTREAM] } },
      contexts: [
        { name: 'agent', capabilities: [{ tool_pattern: 'notes.*', path_allowlist: ['/workspace'] }] },
      ],
      policies: [{ name: 'hundred', is_default: true, rules: rulesThatMiss(100, 'notes') }],
    }),
  );
  const opened = await fetch(`${callward.gatewayUrl}/v1/seal/sessions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${callward.adminToken}`, 'content-type': 'application/json' },
    body: JSON.stringify({ auth: 'bearer', security_context: 'agent' }),
  });
  const { bearer_token: token } = (await opened.json()) as { bearer_token: string };
  const [url, headers] = [`${callward.gatewayUrl}/mcp`, { authorization: `Bearer ${token}` }];
  const eras = { '2025-11-25': await legacyClient(url, headers), '2026-07-28': modernClient(url, headers) };
  const peers = await openPeers();
  // The first listing waits for the tools to be pinned.
  await fetch(url, { method: 'POST', headers, body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' }).then(
    (answer) => answer.text(),
  );

  for (const { title, aim, calls, connections } of LOADS) {
    const shots = (shot: McpShot, prefix: string) => (count: number) =>
      Array.from({ length: count }, (_, n) => aim(shot, prefix, n));
    const ours = Object.entries(eras).map(([era, shot]): Contender => {
      const contender = callward.contender(`Callward, ${era}`, shots(shot, 'notes__'), {});
      // A list leaves no events to wait for.
      return aim === list ? { ...contender, settle: undefined } : contender;
    });
    const theirs = peers.map((peer) => ({ ...peer, prepare: shots(peer.shot, '') }));
    const rows = await compare([...ours, ...theirs], scaled(calls), connections);
    const fastestFirst = rows.slice(ours.length).sort((a, b) => b.rate - a.rate);
    report(`MCP: ${title}`, [...fastestFirst, ...rows.slice(0, ours.length)]);
  }
};
