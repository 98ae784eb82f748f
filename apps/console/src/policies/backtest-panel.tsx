import { Anchor, Button, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { Link } from 'wouter';
import { api } from '../api/client.ts';
import { isSame } from '../form/merge.ts';
import { Failure } from '../ui/failure.tsx';
import { Panel } from '../ui/page.tsx';
import { Rows } from '../ui/rows.tsx';
import { spelledOut } from '../ui/spelled-out.ts';
import { Tag } from '../ui/tag.tsx';
import { candidateOf, type Draft } from './draft.ts';

export function BacktestPanel({ draft }: { draft: Draft }) {
  const backtest = useMutation({
    mutationFn: (tried: Draft) =>
      api('post', '/api/workspace/firewall/backtest', {
        // In shadow mode every verdict is `audit`, which would hide what the rules do.
        body: { policy: candidateOf({ ...tried, shadow_mode: false }), policy_id: tried.id },
      }),
  });
  const report = isSame(backtest.variables, draft) && backtest.data;
  return (
    <Panel title="Backtest">
      <Text size="sm" c="dimmed">
        Replays the newest calls that this policy judges, and shows which verdicts the rules above would
        change.
      </Text>
      <Button variant="default" mr="auto" loading={backtest.isPending} onClick={() => backtest.mutate(draft)}>
        Run backtest
      </Button>
      <Failure error={backtest.error} />
      <Stack role="status" aria-label="Backtest result" gap="xs">
        {report && (
          <>
            <Text size="sm">
              Of {report.total} calls, {report.total - report.unchanged - report.unknown} would change
              {draft.shadow_mode && ' once shadow mode is off'}.
              {report.unknown > 0 && ` ${report.unknown} are unknown, since their arguments were not kept.`}
            </Text>
            <Rows
              rows={report.changed}
              empty="No known verdict changes."
              columns={{
                Tool: ({ tool_name }) => (
                  <Anchor
                    component={Link}
                    size="sm"
                    href={`/events?${new URLSearchParams({ tool_name }).toString()}`}
                  >
                    {spelledOut(tool_name)}
                  </Anchor>
                ),
                Was: ({ from }) => <Tag of={from} />,
                'Would be': ({ to }) =>
                  draft.shadow_mode ? <Tag of="shadow">{`would ${to}`}</Tag> : <Tag of={to} />,
                By: ({ rule_label }) => rule_label,
                Calls: ({ count, example_call_id }) => (
                  <>
                    {count}, such as{' '}
                    <Anchor component={Link} size="sm" href={`/calls/${example_call_id}`}>
                      this call
                    </Anchor>
                  </>
                ),
              }}
            />
          </>
        )}
      </Stack>
    </Panel>
  );
}
