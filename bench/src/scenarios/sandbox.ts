import { CallwardClient, openSession } from '#client';
import { openAgent } from '../harness/agent.ts';
import { startCallward } from '../harness/callward.ts';
import { compare, type Contender, report } from '../harness/compare.ts';
import { startProgram } from '../harness/programs.ts';
import { scaled } from '../harness/scale.ts';
import type { Scenario } from '../harness/scenario.ts';

const RUNAWAYS = {
  'a function that loops': '() => { for (;;); }',
  'one that allocates without end': '() => { const all = []; for (;;) all.push({ n: all.length }) }',
};

/** Other calls' latency while an agent keeps sending a runaway `_transform`. */
export const sandbox: Scenario = async (own) => {
  const upstream = own(await startProgram('upstream'));
  const callward = own(
    await startCallward({
      connectors: {
        notes: { url: upstream.url },
        boxed: { url: upstream.url, tools: { echo: { sandbox: true } } },
      },
      contexts: [{ name: 'agent', capabilities: [{ tool_pattern: '*' }] }],
    }),
  );
  const agent = await openAgent(callward.launcher, 'agent');
  const rogue = new CallwardClient(await openSession(callward.launcher, { context: 'agent' }));
  const plain = (name: string) =>
    callward.contender(name, (count) => agent.shots(count, 'notes.echo', 200), {});

  function beside([name, _transform]: [string, string]): Contender {
    const calls = plain(`beside ${name}`);
    let stop = new AbortController();
    const keepSending = async ({ signal }: AbortController) => {
      while (!signal.aborted)
        await rogue.callTool('boxed.echo', { _transform }, { signal }).catch(() => undefined);
    };
    return {
      ...calls,
      async prepare(count) {
        const shots = await calls.prepare(count);
        void keepSending((stop = new AbortController()));
        return shots;
      },
      async settle() {
        stop.abort();
        await calls.settle?.();
      },
    };
  }

  const contenders = [plain('alone'), ...Object.entries(RUNAWAYS).map(beside)];
  report('Plain calls beside a runaway function, 8 callers', await compare(contenders, scaled(10_000), 8));
};
