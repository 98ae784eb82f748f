import { slackMessage } from '../../../apps/follow-up/src/webhooks/slack.ts';

const held = {
  type: 'ApprovalRequested',
  workspace: 'default',
  approval_id: 'a1',
  sub: 'first@example.org',
  tool_name: 'db.drop',
  rule_label: 'ask <!channel>\nfirst',
};

test('a held call reads as a sentence, in which a label stays text', () => {
  expect(slackMessage(held).text).toBe(
    'An agent working for first@example.org wants to call db.drop, and the rule "ask &lt;!channel&gt; first" ' +
      'asks for approval.\nApproval a1 in workspace default',
  );
});

test('only a held call has a button, and only if the console has an address', () => {
  const buttons = (...args) => slackMessage(...args).blocks.flatMap(({ elements = [] }) => elements);
  expect(buttons(held, 'https://console.example.org/')).toMatchObject([
    { type: 'button', url: 'https://console.example.org/#/approvals' },
  ]);
  expect(buttons(held)).toEqual([]);
  expect(buttons({ ...held, type: 'ApprovalDecided' }, 'https://console.example.org')).toEqual([]);
});
