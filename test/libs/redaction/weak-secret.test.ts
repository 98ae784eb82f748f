import { maskLiterals, WeakSecret } from '#redaction';

const HIDDEN = '[redacted:secret]';
const mask = (value, secret) => maskLiterals(value, [], [new WeakSecret(secret, ['DB_KEY'])]);
const fill = (value, text) => JSON.parse(JSON.stringify(value).replaceAll('§', text));

describe.each(['postgres', 'admin', 'true', '5432', 'password', 'a.b'])('the weak secret %s', (secret) => {
  test.each([
    ['postgres://postgres:§@db:5432/postgres'],
    ['redis://:§@cache'],
    ['?next=postgres%3A%2F%2Fme%3A§%40db'],
    ['me:§@tcp(db:3306)/shop'],
    ['curl -u me:§ https://example.org'],
    ['host=db password=§ dbname=postgres'],
    ['https://example.org/?api_key=§&page=2'],
    ['PGPASSWORD="§" psql'],
    ['DB_KEY=§'],
    ['the password is "§".'],
    ['**Password:** `§`'],
    ['<password>§</password>'],
    ["ALTER USER me PASSWORD '§';"],
    ['Authorization: Bearer §'],
    ["['--db-password', '§']"],
    ['- name: PGPASSWORD\n  value: §'],
    ['log {\\"password\\":\\"§\\"} cut'],
    [{ dbPassword: '§', user: 'postgres' }],
    [{ argv: ['--password', '§', 'admin'] }],
    [{ name: 'PGPASSWORD', value: '§' }],
    [JSON.stringify({ token: '§', argv: ['--pass', '§'], env: [{ name: 'DB_KEY', value: '§' }] })],
  ])('is hidden in %j', (value) => {
    expect(mask(fill(value, secret), secret)).toEqual(fill(value, HIDDEN));
  });

  test.each([
    ['§'],
    ['Connected to § as §.'],
    ['§://§@db:§/§'],
    ['mailto:§@example.org'],
    ['password authentication failed for user "§"'],
    ['password=§2'],
    ['PASS §/unit.test.ts'],
    ['bypass: §'],
    [{ name: 'query_§', inputSchema: { properties: { '§': { enum: ['§'] } }, required: ['token', '§'] } }],
    [{ key: '§', has_password: '§', token_type: '§' }],
    ['{"hasPassword":true,"port":5432,"role":"§"}'],
  ])('is left in %j', (template) => {
    const value = fill(template, secret);
    expect(mask(value, secret)).toBe(value);
  });
});
