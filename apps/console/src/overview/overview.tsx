import { NativeSelect } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { EventsLink, RuleLink } from '../events/links.tsx';
import { useFilters } from '../shell/address.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { Page, Panel } from '../ui/page.tsx';
import { Rows } from '../ui/rows.tsx';
import { CallsChart } from './calls-chart.tsx';

const RANGES = ['hour', 'day', 'week'] as const;

export function Overview() {
  const { filters, setFilters } = useFilters({ range: 'chosen' });
  const range = RANGES.find((known) => known === filters.range) ?? 'hour';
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
      onChange={({ target }) => setFilters({ range: target.value })}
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
                    Tool: ({ tool_name }) => (
                      <EventsLink filters={{ tool_name, since: counts.since }}>{tool_name}</EventsLink>
                    ),
                    Refusals: ({ tool_name, count }) => (
                      <EventsLink filters={{ tool_name, verdict: 'deny', since: counts.since }}>
                        {count.toLocaleString()}
                      </EventsLink>
                    ),
                  }}
                />
              </Panel>
              <Panel title="Busiest rules">
                <Rows
                  rows={counts.rules}
                  empty="No rule decided a call."
                  columns={{
                    Rule: (rule) => <RuleLink id={rule.id} label={rule.label} />,
                    Calls: ({ id, count }) => (
                      <EventsLink filters={{ rule_id: id, since: counts.since }}>
                        {count.toLocaleString()}
                      </EventsLink>
                    ),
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
