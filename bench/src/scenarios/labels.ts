import { openSession } from '#client';
import { agentOf } from '../harness/agent.ts';
import { startCallward } from '../harness/callward.ts';
import { compare, report } from '../harness/compare.ts';
import { startProgram } from '../harness/programs.ts';
import { rulesThatMiss } from '../harness/rules.ts';
import { lasting } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const SESSIONS = 200;
const SECONDS = 2;

const TOOLS = {
  plain: {},
  read: { effect: 'read', returns: ['untrusted'] },
  fixed: { effect: 'send', target_args: [], returns: ['untrusted'] },
  // Its target is unknown, so each call must learn that no other replica has labelled the conversation.
  clean: { effect: 'send', returns: [] },
};

/** Calls under `contain_injection` that change no label, beside calls under a policy with no flow rule. */
export const labels: Scenario = async (own) => {
  const upstream = own(await startProgram('upstream'));
  const capabilities = [{ tool_pattern: '*', path_allowlist: ['/workspace'] }];
  const callward = own(
    await startCallward({
      connectors: Object.fromEntries(
        Object.entries(TOOLS).map(([name, echo]) => [name, { url: upstream.url, tools: { echo } }]),
      ),
      contexts: Object.keys(TOOLS).map((name) => ({ name, policy: name, capabilities })),
      policies: Object.keys(TOOLS).map((name) => ({
        name,
        presets: name === 'plain' ? [] : ['contain_injection'],
        rules: rulesThatMiss(100, name),
      })),
    }),
  );

  async function contender(name: string, context: keyof typeof TOOLS) {
    const open = async () =>
      agentOf(await openSession(callward.launcher, { context, task: 'File my notes.' }));
    const agents = await Promise.all(Array.from({ length: SESSIONS }, open));
    const shots = (count: number) =>
      Array.from(
        { length: count },
        (_, n) => agents[n % SESSIONS]?.shots(1, `${context}.echo`, 200) ?? [],
      ).flat();
    return callward.contender(name, shots, { upstream: upstream.pid });
  }

  const contenders = [
    await contender('plain', 'plain'),
    await contender('an untrusted conversation reads', 'read'),
    await contender('an untrusted conversation sends', 'fixed'),
    await contender('a clean conversation sends to an unknown target', 'clean'),
  ];
  report(`Labels: 32 callers on ${SESSIONS} sessions`, await compare(contenders, lasting(SECONDS), 32));
};
