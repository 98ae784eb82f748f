import './calls-chart.css';
import { Group } from '@mantine/core';
import type { Reply } from '../api/types.ts';
import { EventsLink } from '../events/links.tsx';
import { Empty } from '../ui/rows.tsx';
import { Tag, toneOf } from '../ui/tag.tsx';
import { Time } from '../ui/time.tsx';

const sum = (counts: { count: number }[]) => counts.reduce((total, { count }) => total + count, 0);

/** The filters that find the calls of one total. */
function eventsOf(verdict: string) {
  if (verdict === 'deny') return { verdict };
  return verdict === 'pending_approval'
    ? { type: 'ApprovalRequested' }
    : { type: 'ToolCallAuthorized', verdict };
}

export function CallsChart({ calls, since, steps, step_seconds }: Reply<'get', '/api/workspace/overview'>) {
  if (calls.length === 0) return <Empty>No calls in this time.</Empty>;
  const bars = Array.from({ length: steps }, (_, at) => calls.filter(({ step }) => step === at));
  const peak = Math.max(1, ...bars.map(sum));
  const startOf = (step: number) => new Date(Date.parse(since) + step * step_seconds * 1000).toLocaleString();
  return (
    <>
      <Group gap="xl">
        {[...Map.groupBy(calls, ({ verdict }) => verdict)].map(([verdict, counts]) => (
          <div key={verdict}>
            <EventsLink
              filters={{ ...eventsOf(verdict), since }}
              fz={24}
              fw={600}
              display="block"
              aria-label={`${verdict}: ${sum(counts)}`}
            >
              {sum(counts).toLocaleString()}
            </EventsLink>
            <Tag of={verdict} />
          </div>
        ))}
      </Group>
      <div className="chart" role="img" aria-label="Calls over time, stacked by verdict">
        {bars.map((bar, step) => (
          <div
            key={step}
            title={[startOf(step), ...bar.map(({ verdict, count }) => `${verdict}: ${count}`)].join('\n')}
          >
            {bar.map(({ verdict, count }) => (
              <div key={verdict} data-tone={toneOf(verdict)} style={{ height: `${(100 * count) / peak}%` }} />
            ))}
          </div>
        ))}
      </div>
      <Group justify="space-between" fz="xs" c="dimmed">
        <Time at={since} />
        <span>
          Peak: {peak.toLocaleString()} in {step_seconds / 60} min
        </span>
        <span>Now</span>
      </Group>
    </>
  );
}
