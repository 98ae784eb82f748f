import { Button, Stack, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { Failure } from '../ui/failure.tsx';
import { Panel } from '../ui/page.tsx';
import { Rows } from '../ui/rows.tsx';
import { Tag } from '../ui/tag.tsx';
import { candidateOf, type Draft } from './draft.ts';

export function BacktestPanel({ draft }: { draft: Draft }) {
  const backtest = useMutation({
    mutationFn: (tried: Draft) =>
      api('post', '/api/workspace/firewall/backtest', {
        body: { policy: candidateOf(tried), policy_id: tried.id },
      }),
  });
  const report = backtest.variables === draft && backtest.data;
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
              Of {report.total} calls, {report.total - report.unchanged - report.unknown} would change.
              {report.unknown > 0 && ` ${report.unknown} are unknown, since their arguments were not kept.`}
            </Text>
            <Rows
              rows={report.changed}
              empty="No known verdict changes."
              columns={{
                Tool: ({ tool_name }) => tool_name,
                Was: ({ from }) => <Tag of={from} />,
                'Would be': ({ to }) => <Tag of={to} />,
                By: ({ rule_label }) => rule_label,
                Calls: ({ count }) => count,
              }}
            />
          </>
        )}
      </Stack>
    </Panel>
  );
}
