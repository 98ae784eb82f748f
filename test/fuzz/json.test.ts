import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import { JsonError, parseJson, repeatsKey, stringifyJson } from '#json';
import { Refusal } from '#refusal';
import { canonicalJson, canonicalMessage, readEnvelope } from '#seal';
import { attempt, fuzz, mutated, oneOf, textOf } from './fuzz.ts';
import { JSON_TOKENS, jsonObjectText, jsonText } from './json-texts.ts';

// A second parser, whose tree keeps every key and the place of every number.
const { parseTree } = createRequire(import.meta.url)('jsonc-parser');

const valuesIn = ({ type, children = [] }) =>
  type === 'object' ? children.map((member) => member.children[1]) : children;
const depthOf = (node) => (node.children ? 1 + Math.max(0, ...valuesIn(node).map(depthOf)) : 0);
const membersOf = ({ children }) => new Map(children.map(({ children: [key, value] }) => [key.value, value]));
const hasRepeat = (node) =>
  (node.type === 'object' && membersOf(node).size < node.children.length) || valuesIn(node).some(hasRepeat);

// Six hex digits for each code point sort as the code points do.
const sortKey = (key) =>
  Array.from(key, (char) => char.codePointAt(0).toString(16).padStart(6, '0')).join('');

function naiveCanonical(text, node = parseTree(text)) {
  if (node.type === 'number') return text.slice(node.offset, node.offset + node.length);
  if (node.type === 'array') return `[${node.children.map((item) => naiveCanonical(text, item)).join(',')}]`;
  if (node.type !== 'object') return JSON.stringify(node.value);
  const members = [...membersOf(node)].sort(([a], [b]) => (sortKey(a) < sortKey(b) ? -1 : 1));
  return `{${members.map(([key, value]) => `${JSON.stringify(key)}:${naiveCanonical(text, value)}`).join(',')}}`;
}

fuzz(
  'JSON is read as two other parsers read it, or refused as they refuse it',
  3000,
  mutated(jsonText, JSON_TOKENS),
  (text) => {
    const native = attempt(() => JSON.parse(text));
    const { value, error } = attempt(() => parseJson(text, 3));
    if (native.error) return error instanceof JsonError;
    const tree = parseTree(text);
    if (depthOf(tree) > 3) return error.kind === 'depth';
    assert.equal(JSON.stringify(value), JSON.stringify(native.value));
    return repeatsKey(text, value) === hasRepeat(tree);
  },
);

fuzz('the canonical form is the naive one, and what is forwarded has the same', 1500, jsonText, (text) => {
  const value = parseJson(text);
  const canonical = naiveCanonical(text);
  assert.equal(canonicalJson(value), canonical);
  assert.equal(naiveCanonical(stringifyJson(value)), canonical);
  assert.equal(naiveCanonical(canonicalJson(value, 'utf-16')), canonical);
});

const two = (number) => String(number).padStart(2, '0');

/** One instant in Unix seconds, and a way to write it. */
const timestamp = fc
  .tuple(
    fc.nat(4e9),
    fc.integer({ min: -840, max: 840 }),
    textOf(['0', '9'], 12),
    oneOf('seconds', 'utc', 'offset'),
  )
  .map(([seconds, minutes, fraction, form]) => {
    const shift = form === 'offset' ? minutes : 0;
    const clock = new Date((seconds + shift * 60) * 1000).toISOString().slice(0, 19);
    const size = Math.abs(shift);
    const zone =
      form === 'utc' ? 'Z' : `${shift < 0 ? '-' : '+'}${two(Math.floor(size / 60))}:${two(size % 60)}`;
    return {
      seconds,
      written: form === 'seconds' ? seconds : `${clock}${fraction && `.${fraction}`}${zone}`,
    };
  });

const envelope = fc
  .tuple(jsonObjectText, textOf(['a', '"', '\\', ',"timestamp":1}']), timestamp)
  .map(([payload, token, time]) => {
    const fields = { protocol: 'seal/v1', security_token: token, signature: 's', timestamp: time.written };
    const signed = `{"timestamp":${time.seconds},"security_token":${JSON.stringify(token)},"payload":${payload}}`;
    return { text: `${JSON.stringify(fields).slice(0, -1)},"payload":${payload}}`, signed };
  });

function messageOf({ payload, security_token, timestamp }) {
  return canonicalMessage(canonicalJson(payload), security_token, timestamp);
}

fuzz(
  "an envelope's message is the canonical form of its three signed fields",
  1000,
  envelope,
  ({ text, signed }) => assert.equal(messageOf(readEnvelope(parseJson(text))), naiveCanonical(signed)),
);

fuzz(
  'a damaged envelope is refused, or still has a time and a message',
  2000,
  mutated(
    envelope.map(({ text }) => text),
    JSON_TOKENS,
  ),
  (text) => {
    const read = readEnvelope(attempt(() => parseJson(text)).value ?? null);
    if (read instanceof Refusal) return read.code === 1000;
    return (
      Number.isSafeInteger(read.timestamp) &&
      JSON.parse(messageOf(read)).security_token === read.security_token
    );
  },
);
