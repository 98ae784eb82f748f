import {
  createBearerToken,
  hashBearerToken,
  isOAuthSessionId,
  oauthCallerId,
  oauthSessionId,
  readBearerToken,
} from '#seal';

describe('a bearer token', () => {
  const token = () => createBearerToken('acme', 'run-1');

  test('names its session', () => {
    expect(readBearerToken(token())).toEqual({ workspace: 'acme', id: 'run-1' });
  });

  test('is not read if it is cut, extended or names no session', () => {
    const broken = [token().slice(0, -1), `${token()}a`, ` ${token()}`, createBearerToken('acme', ''), ''];
    expect(broken.filter(readBearerToken)).toEqual([]);
  });

  test('has a hash that no other token for the session has', () => {
    expect(hashBearerToken(token())).not.toBe(hashBearerToken(token()));
    expect(hashBearerToken('abc')).toBe('ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
  });
});

describe('an OAuth caller', () => {
  const DAY = 86_400_000;
  const idOf = (issuer, sub) => oauthCallerId({ workspace: 'acme', context: 'reader', issuer, sub });

  test('is told apart by issuer and subject', () => {
    const ids = [idOf('a', 'bc'), idOf('a', 'bc'), idOf('ab', 'c'), idOf('x', 'bc'), idOf('a', 'x')];
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3, 4]);
  });

  test('has one session id a day', () => {
    const ids = [DAY, 2 * DAY - 1, 2 * DAY].map((time) => oauthSessionId('caller', time));
    expect(ids).toEqual(['caller-1', 'caller-1', 'caller-2']);
  });

  test('has session ids that are told from all others', () => {
    const id = oauthSessionId(idOf('a', 'b'), 20_000 * DAY);
    expect([id, `x${id}`, `${id}x`, 'oauth-a-1'].filter(isOAuthSessionId)).toEqual([id]);
  });
});
