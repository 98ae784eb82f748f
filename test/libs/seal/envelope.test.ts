import { Refusal } from '#refusal';
import { canonicalJson, errorReply, readEnvelope, successReply } from '#seal';

const valid = {
  protocol: 'seal/v1',
  security_token: 'token',
  signature: 'signature',
  timestamp: 1_700_000_000,
  payload: { method: 'tools/call' },
};

test.each([1_700_000_000, '2023-11-14T22:13:20Z', '2023-11-14T22:13:20.999Z', '2023-11-15T00:13:20+02:00'])(
  'the timestamp %s is read as whole Unix seconds',
  (timestamp) => {
    expect(readEnvelope({ ...valid, timestamp })).toEqual(valid);
  },
);

test.each([
  ['protocol', 'seal/v2'],
  ['protocol', undefined],
  ['security_token', 1],
  ['signature', undefined],
  ['container_id', 1],
  ['timestamp', 1_700_000_000.5],
  ['timestamp', '1700000000'],
  ['timestamp', '2023-11-14T22:13:20'],
  ['timestamp', '2023-02-30T00:00:00Z'],
  ['payload', [valid.payload]],
  ['payload', null],
])('an envelope whose %s is %j is refused, naming the field', (field, value) => {
  expect(readEnvelope({ ...valid, [field]: value })).toMatchObject({
    name: 'MALFORMED_ENVELOPE',
    message: expect.stringContaining(`${field} must be`),
  });
});

test('a key sorts before the keys that start with it, in either order of keys', () => {
  expect(canonicalJson({ 'a\0': 0, a: 0 })).toBe('{"a":0,"a\\u0000":0}');
  expect(canonicalJson({ a: 0, 'a\0': 0 }, 'utf-16')).toBe('{"a":0,"a\\u0000":0}');
});

test('keys can be sorted by UTF-16 unit at every depth, as JavaScript signers sort them', () => {
  const value = { a: [{ Ａ: 0, '📦': 0 }] };
  expect(canonicalJson(value)).toBe('{"a":[{"Ａ":0,"📦":0}]}');
  expect(canonicalJson(value, 'utf-16')).toBe('{"a":[{"📦":0,"Ａ":0}]}');
});

test('a reply says whether the call succeeded', () => {
  expect(successReply({ id: 7 })).toEqual({ protocol: 'seal/v1', status: 'success', payload: { id: 7 } });
  expect(errorReply(new Refusal('FIREWALL_BLOCKED', 'No.'), 7)).toMatchObject({
    status: 'error',
    error: { code: 2100, name: 'FIREWALL_BLOCKED', message: 'No.', request_id: 7 },
  });
});
