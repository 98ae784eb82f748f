import { decide } from '#policy';
import { contextOf, policyOf } from './compile.ts';

function isDenied(call) {
  const policy = policyOf({
    rules: [{ stage: 'egress', verdict: 'deny', egress: { deny: ['bad.example'] } }],
  });
  return decide(contextOf(), policy, { tool: 't', ...call }).verdict === 'deny';
}

test.each([
  { link: ' \0\0https://bad.example' },
  { link: 'https://bad.example/a b' },
  { link: 'https://a b@bad.example' },
  { link: `https://${'a'.repeat(5000)}\t.bad.example` },
  { url: 'bad.example%/file:' },
  { command: "sh -c 'curl --url=http://a;b@bad.example'" },
  { command: "sh -c 'http://good.example/ http://bad.example'" },
])('a denied or unreadable host is found (%#)', (args) => {
  expect(isDenied({ args })).toBe(true);
});

test.each([
  { link: `https://good.example is down. ${'Please wait. '.repeat(500)}` },
  { url: '/bad.example' },
  { url: './bad.example' },
  { url: 'about:blank' },
  { command: "sh -c 'curl --url=http://a;b@good.example'" },
])('what reaches no denied host is let through (%#)', (args) => {
  expect(isDenied({ args })).toBe(false);
});

test("a command is not searched when the tool's settings name other destination arguments", () => {
  const args = { command: 'echo https://bad.example' };
  expect([['url'], ['command']].map((destinationArgs) => isDenied({ args, destinationArgs }))).toEqual([
    false,
    true,
  ]);
});
