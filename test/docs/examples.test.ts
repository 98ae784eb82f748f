// Each fenced block is checked by its kind: what follows the opening fence. CONTRIBUTING.md lists the kinds.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runTests, testFileSchema } from '#authoring';
import { checkConfig, connectorProblems, loadDocument, loadPolicyConfig } from '#config';
import { toolError } from '#mcp';
import { Refusal } from '#refusal';
import { errorReply, readEnvelope } from '#seal';
import { tempFolder, writeConfig } from '../support/folders.ts';
import { pages } from './pages.ts';
import { checkShell } from './shell.ts';
import { typeErrors } from './types.ts';

const blocks = pages.flatMap((page) => page.blocks);

/** Every variable is set, and every secret file is there. */
function loadAsConfig(text) {
  const secret = 'c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0';
  const secretFile = join(tempFolder(), 'secret');
  writeFileSync(secretFile, secret);
  for (const [, name] of text.matchAll(/\$\{(\w+)\}/g)) {
    process.env[name] = name.endsWith('URL') ? 'https://a.example' : secret;
  }
  checkConfig(writeConfig(text.replaceAll(/\$\{file:[^}]*/g, `\${file:${secretFile}`)));
}

const CHECKS = {
  sh: checkShell,
  console: (text) => checkShell(text.match(/(?<=^\$ ).*/gm).join('\n')),
  yaml: loadAsConfig,
  'yaml policy-tests'(text) {
    const file = loadDocument(writeConfig(text), testFileSchema);
    const { results, problems } = runTests(file, loadPolicyConfig(join('examples/policies', file.config)));
    expect([...problems, ...results.filter(({ failure }) => failure)]).toEqual([]);
  },
  'json mcp-settings'(text) {
    expect(Object.values(JSON.parse(text).mcpServers).flatMap(connectorProblems)).toEqual([]);
  },
  'json envelope'(text) {
    expect(readEnvelope(JSON.parse(text))).not.toBeInstanceOf(Refusal);
  },
  'json refusal'(text) {
    const body = JSON.parse(text);
    const { name, message, request_id, timestamp } = body.error;
    const real = errorReply(new Refusal(name, message), request_id);
    expect(body).toEqual({ ...real, error: { ...real.error, timestamp } });
  },
  'json tool-error'(text) {
    const body = JSON.parse(text);
    const [name, message] = body.content[0].text.split(': ');
    expect(body).toEqual(toolError(new Refusal(name, message)));
  },
};

/** How each kind that the compiler checks becomes a module. */
const TYPED = {
  ts: (text) => text,
  js: (text) => text,
  'json evaluation': (text) => `(${text}) satisfies import('#seal').Evaluation;`,
};

/** `text` is output or a drawing, and the Python client's own tests check `python`. */
const isExempt = (kind) => kind === 'text' || kind === 'python' || kind.endsWith(' unchecked');

test('each block is of a kind that is checked, or is marked as `text` or `LANGUAGE unchecked`', () => {
  const unknown = blocks.filter(({ kind }) => !(kind in CHECKS || kind in TYPED || isExempt(kind)));
  expect(unknown.map(({ place, kind }) => `${place} ${kind}`)).toEqual([]);
});

test.each(blocks.filter(({ kind }) => kind in CHECKS))('$place is right as $kind', ({ kind, text }) => {
  expect(() => CHECKS[kind](text)).not.toThrow();
});

test.each([
  ['yaml', 'contexts: [{ name: a, policy: undefined-here }]', /policy/],
  ['sh', 'cd a && callward events --verdikt deny > out', /unknown option/],
  ['sh', 'callward session create --bearer', /required option/],
  ['sh', 'npm start -- --port http', /A port is a number/],
  ['sh', 'npm run nothing', /nothing/],
  ['sh', `curl localhost/api/workspace/halt -d '{"halt": true}'`, /halted/],
  ['console', '$ calward up\nready', /calward/],
])('a wrong example fails: %s %s', (kind, text, fault) => {
  expect(() => CHECKS[kind](text)).toThrow(fault);
});

test.each(pages)('the commands in the sentences of $file exist, with their flags', ({ spans }) => {
  for (const span of spans.filter((each) => /^(callward|npm) /.test(each))) {
    expect(() => checkShell(span.replaceAll(/\[options]|[<>[\]]/g, ''), true)).not.toThrow();
  }
});

test('the TypeScript and JavaScript examples have no type error', () => {
  const modules = blocks
    .filter(({ kind }) => kind in TYPED)
    .map(({ place, kind, text }) => ({ place, text: TYPED[kind](text) }));
  expect(typeErrors(modules, ['examples/require-ticket.js'])).toEqual([]);
});
