import { NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Rows } from '../ui/rows.tsx';
import { CallsChart } from './calls-chart.tsx';

const RANGES = ['hour', 'day', 'week'] as const;

export function Overview() {
  const [range, setRange] = useState<(typeof RANGES)[number]>('hour');
  const overview = useQuery({
    queryKey: ['overview', range],
    queryFn: () => api('get', '/api/workspace/overview', { query: { range } }),
    refetchInterval: ({ state }) => (state.data?.uncounted ? 100 : 3000),
  });
  const chooser = (
    <NativeSelect
      aria-label="Time range"
      value={range}
      data={RANGES.map((value) => ({ value, label: `Last ${value}` }))}
      onChange={({ target }) => setRange(target.value as typeof range)}
    />
  );
  return (
    <Page title="Overview" actions={chooser}>
      <Loaded query={overview}>
        {(counts) => (
          <>
            {counts.uncounted > 0 && (
              <Notice tone="note">Still counting: {counts.uncounted.toLocaleString()} events to go.</Notice>
            )}
            <Panel title="Calls by verdict">
              <CallsChart {...counts} />
            </Panel>
            <div className="columns wide">
              <Panel title="Most refused tools">
                <Rows
                  rows={counts.refused_tools}
                  empty="No call was refused."
                  columns={{
                    Tool: (tool) => tool.tool_name,
                    Refusals: (tool) => tool.count.toLocaleString(),
                  }}
                />
              </Panel>
              <Panel title="Busiest rules">
                <Rows
                  rows={counts.rules}
                  empty="No rule decided a call."
                  columns={{
                    Rule: (rule) => rule.label ?? `Rule ${rule.id}`,
                    Calls: (rule) => rule.count.toLocaleString(),
                  }}
                />
              </Panel>
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
