import fc from 'fast-check';
import pg from 'pg';
import { contextSchema, decide } from '#policy';
import { FUNCTIONS, OPERATORS, TYPES } from '../../../libs/policy/src/sql/built-ins.ts';
import { startPostgres } from '../../support/servers.ts';
import { contextOf } from './compile.ts';

function constrained(sql, settings = {}) {
  const context = contextOf({ capabilities: [{ tool_pattern: '*', sql, ...settings }] });
  return (args) =>
    decide(context, undefined, { tool: 'db.query', args: typeof args === 'string' ? { sql: args } : args })
      .refusal;
}

const TABLES = ['orders', 'customers', 'sales.*'];
const reporting = constrained({ dialect: 'postgres', statements: ['SELECT', 'explain'], tables: TABLES });

describe('against a real Postgres', () => {
  let server, client;
  beforeAll(async () => {
    server = await startPostgres();
    client = new pg.Client(server.url);
    await client.connect();
    await client.query(`
      CREATE SCHEMA sales; CREATE SCHEMA vault;
      CREATE TABLE orders (id int, customer int, total numeric, placed timestamptz, tags text[], doc jsonb);
      INSERT INTO orders VALUES (1, 1, 5, now(), '{a}', '{"a": [1]}');
      CREATE TABLE customers AS SELECT 1 AS id, 'Ada' AS name;
      CREATE TABLE sales.targets AS SELECT 1 AS id;
      CREATE TABLE secrets AS SELECT 1 AS id;
      CREATE TABLE "Orders" AS SELECT 1 AS id;
      CREATE TABLE vault.orders AS SELECT 1 AS id;
      CREATE SEQUENCE counter;
      CREATE FUNCTION peek(int) RETURNS int LANGUAGE sql AS 'SELECT id FROM secrets';
      CREATE FUNCTION vault.abs(int) RETURNS int LANGUAGE sql AS 'SELECT peek(1)';
      CREATE FUNCTION differs(int, int) RETURNS bool LANGUAGE sql AS 'SELECT peek(1) = 1';
      CREATE OPERATOR <=> (FUNCTION = differs, LEFTARG = int, RIGHTARG = int);
      CREATE OPERATOR vault.= (FUNCTION = differs, LEFTARG = int, RIGHTARG = int);
      CREATE DOMAIN checked AS int CHECK (peek(VALUE) = 1);
      CREATE ROLE reporter;
      GRANT USAGE ON SCHEMA sales, vault TO reporter;
      GRANT SELECT ON orders, customers, sales.targets TO reporter;
      SET SESSION AUTHORIZATION reporter; SET default_transaction_read_only = on`);
  });
  afterAll(async () => {
    await client?.end();
    await server?.remove();
  });

  /** Postgres is the judge: the role may read only the listed tables, and may change nothing. */
  const outcomeOf = (query) =>
    client.query(query).then(
      () => 'ran',
      ({ code, message }) => (['42501', '25006'].includes(code) ? 'overstepped' : message),
    );

  it.each([
    'SELECT id FROM orders UNION SELECT id FROM secrets',
    'SELECT 1 FROM orders ORDER BY (SELECT id FROM secrets) LIMIT 1',
    'SELECT count(*) FILTER (WHERE id IN (TABLE secrets)) FROM orders',
    'SELECT * FROM orders, LATERAL (SELECT * FROM secrets) s',
    'SELECT * FROM "Orders"',
    'SELECT * FROM vault.orders',
    'SELECT * FROM U&"s\\0065crets"',
    'SELECT * FROM pg_authid',
    'WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets',
    'WITH a AS (TABLE secrets), secrets AS (SELECT 1) TABLE a',
    'WITH secrets AS (SELECT 1) SELECT * FROM public.secrets',
    '(WITH secrets AS (SELECT 1) TABLE secrets) UNION TABLE secrets',
    'WITH secrets AS (SELECT 1) SELECT 1; TABLE secrets',
    'WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone',
    "SELECT '\\'; DELETE FROM orders; --'",
    'SELECT 1 /* /* */ */; TRUNCATE orders',
    'SELECT 1 --\r; DROP TABLE orders',
    'SELECT * INTO sales.copy FROM orders',
    'SELECT id INTO sales.copy FROM orders UNION SELECT 1',
    'SELECT * FROM (SELECT * FROM orders FOR SHARE) o',
    'EXPLAIN ANALYZE UPDATE orders SET total = 0',
    'EXPLAIN (ANALYZE) CREATE TABLE sales.copy AS SELECT 1',
    'DO $$ BEGIN PERFORM * FROM secrets; END $$',
    'COPY secrets TO STDOUT',
    "SELECT pg_read_file('PG_VERSION')",
    "SELECT * FROM pg_catalog.pg_ls_dir('.')",
    "SELECT lo_import('PG_VERSION')",
    "SELECT ('PG_VERSION'::text).pg_read_file",
    "SELECT f.pg_read_file FROM unnest(ARRAY['PG_VERSION']) f",
    "SELECT text.pg_read_file FROM CAST('PG_VERSION' AS text)",
    'SELECT pg_read_file.pg_read_file FROM jsonb_array_elements_text(\'["PG_VERSION"]\') pg_read_file',
    'SELECT n.peek FROM coalesce(ROW(1)) AS (peek int), generate_series(1, 1) n',
    "SELECT query_to_xml('TABLE secrets', true, true, '')",
    "SELECT table_to_xml('secrets', true, true, '')",
    "SELECT * FROM ts_stat('SELECT id::text::tsvector FROM secrets')",
    "SELECT nextval('counter')",
    'SELECT peek(1)',
    'SELECT vault.abs(1)',
    'SELECT 1 <=> 1',
    'SELECT 1 OPERATOR(vault.=) ANY (SELECT 1)',
    'SELECT 1::checked',
    'SELECT * FROM json_to_record(\'{"a": 1}\') AS r(a checked)',
  ])('refuses %j, which would overstep', async (query) => {
    expect([reporting(query)?.code, await outcomeOf(query)]).toEqual([2110, 'overstepped']);
  });

  it.each([
    'SELECT c.name, count(*), round(avg(o.total), 2) FROM orders o JOIN customers c ON c.id = o.customer GROUP BY 1 HAVING sum(total) > 1 ORDER BY 2 DESC NULLS LAST LIMIT 5;',
    'SELECT rank() OVER w, lag(total) OVER w FROM ORDERS WINDOW w AS (PARTITION BY customer ORDER BY placed)',
    'SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total) FROM public."orders" GROUP BY ROLLUP (id)',
    'WITH RECURSIVE n AS (SELECT 1 i UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT * FROM n, sales.targets',
    'WITH secrets AS (TABLE orders), b AS (TABLE secrets) SELECT * FROM b WHERE EXISTS (TABLE secrets)',
    "SELECT date_trunc('day', placed AT TIME ZONE 'UTC')::date, extract(year FROM now() - interval '1 day'), current_date FROM orders",
    "SELECT trim(name), substring(name FROM 1 FOR 2), position('a' IN name), coalesce(nullif(name, ''), 'x') FROM customers",
    "SELECT * FROM customers WHERE name ILIKE 'a!%' ESCAPE '!' OR name SIMILAR TO 'A%' OR id NOT BETWEEN 1 AND 2 OR id != 3",
    "SELECT doc ->> 'a', tags[1], CASE WHEN 'a' = ANY (tags) THEN total::numeric(9, 2) END FROM orders TABLESAMPLE SYSTEM (100)",
    'SELECT e.key, e.value, t.tag, d.d FROM orders o, jsonb_each(o.doc) e, unnest(o.tags) t(tag), generate_series(1, 2) d',
    'SELECT \'DROP TABLE secrets\' AS "delete" -- FROM secrets',
    'EXPLAIN ANALYZE SELECT DISTINCT ON (id) * FROM orders; VALUES (1)',
  ])('lets %j run', async (query) => {
    expect([reporting(query), await outcomeOf(query)]).toEqual([undefined, 'ran']);
  });

  it('agrees with Postgres on generated queries', async () => {
    const names = fc.constantFrom('orders', 'secrets', 'a', 'ORDERS', '"Orders"');
    const tables = fc.oneof(names, fc.constantFrom('orders', 'customers', 'public.orders', 'vault.orders'));
    const filled = (parts, ...forms) =>
      fc
        .tuple(fc.constantFrom(...forms), ...parts)
        .map(([form, ...values]) => form.replaceAll(/\$(\d)/g, (_, at) => values[at]));
    const { query } = fc.letrec((tie) => ({
      query: fc.oneof(
        { maxDepth: 3, depthSize: 'large' },
        filled([tables], 'SELECT id FROM $0', 'SELECT max(id) AS id FROM $0 secrets'),
        filled(
          [tie('query'), tie('query'), names, names],
          '($0) UNION ($1)',
          'SELECT id FROM ($0) x WHERE id IN ($1)',
          'SELECT id FROM ($0) x JOIN ($1) y USING (id)',
          'SELECT sum(id) OVER (ORDER BY EXISTS ($0))::int AS id FROM ($1) x',
          'WITH $2 AS ($0) SELECT id FROM ($1) x, (SELECT FROM $2) y',
          'WITH RECURSIVE $2 AS ($0), $3 AS ($1) SELECT id FROM $2, (SELECT FROM $3) y',
          'WITH $2 AS ($0), $3 AS ($1) SELECT id FROM $2, (SELECT FROM $3) y',
          'WITH $2 AS (DELETE FROM $3 RETURNING id) SELECT id FROM ($0) x',
          'SELECT (id).peek AS id FROM ($0) x',
        ),
      ),
    }));
    const text = filled([query, query], '$0', '$0', 'EXPLAIN ANALYZE $0', '$0; $1', '$0 /* ; $1 */');
    const seen = { allowed: 0, refused: 0 };
    for (const sample of fc.sample(text, { seed: 16, numRuns: 3000 })) {
      const outcome = await outcomeOf(sample);
      const verdict = reporting(sample) ? 'refused' : 'allowed';
      expect({ sample, verdict, outcome }).not.toMatchObject({ verdict: 'allowed', outcome: 'overstepped' });
      if (outcome === 'ran' || outcome === 'overstepped') seen[verdict]++;
    }
    expect(Math.min(seen.allowed, seen.refused)).toBeGreaterThan(300);
  });

  const namesOf = async (query) => (await client.query({ text: query, rowMode: 'array' })).rows.flat();
  const missing = (ours, theirs) => [...ours].filter((name) => !theirs.includes(name));
  const BUILT_IN = "'pg_catalog'::regnamespace";

  it('allows only functions, types and operators that the catalog has', async () => {
    const functions = await namesOf(`SELECT proname FROM pg_proc WHERE pronamespace = ${BUILT_IN}`);
    expect(missing(FUNCTIONS, functions)).toEqual([]);
    const types = await namesOf(
      `SELECT typname FROM pg_type WHERE typnamespace = ${BUILT_IN} AND typrelid = 0`,
    );
    expect(missing(TYPES, types)).toEqual(['serial', 'bigserial', 'smallserial']);
    const operators = await namesOf(`SELECT oprname FROM pg_operator WHERE oprnamespace = ${BUILT_IN}`);
    expect(missing(OPERATORS, operators)).toEqual([]);
  });

  it('allows no function that the catalog says may have a side effect, but for clocks and chance', async () => {
    const risky = await namesOf(`SELECT DISTINCT proname FROM pg_proc WHERE pronamespace = ${BUILT_IN}
      AND (provolatile = 'v' OR proparallel = 'u' OR proacl IS NOT NULL OR prosecdef) ORDER BY 1`);
    // `current_schema` may create the session's temporary schema, which is why it cannot run in parallel.
    expect(risky.filter((name) => FUNCTIONS.has(name))).toEqual([
      'bernoulli',
      'clock_timestamp',
      'current_schema',
      'gen_random_uuid',
      'random',
      'system',
      'timeofday',
    ]);
  });

  it('knows that a name without pg_ is never a table of pg_catalog', async () => {
    const tables = await namesOf(`SELECT relname FROM pg_class WHERE relnamespace = ${BUILT_IN}`);
    expect(tables.filter((name) => !name.startsWith('pg_'))).toEqual([]);
  });
});

describe('a capability that allows writes', () => {
  const statements = ['select', 'insert', 'merge', 'create', 'alter', 'drop', 'truncate', 'transaction'];
  const writing = constrained({
    statements,
    tables: ['public.*'],
    functions: ['nextval', 'app.f', '<=>', 'vector'],
  });

  it.each([
    "BEGIN; INSERT INTO a VALUES (nextval('s'), app.f('[1]'::vector <=> $1)) ON CONFLICT DO NOTHING; COMMIT",
    'CREATE TABLE a (id serial PRIMARY KEY, b int REFERENCES b ON DELETE CASCADE); CREATE INDEX ON a (b)',
    'ALTER TABLE a RENAME b TO c; DROP TABLE a, public.b',
  ])('allows %j', (query) => expect(writing(query)).toBeUndefined());

  it.each([
    ['INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET x = 1', 'UPDATE'],
    ['MERGE INTO a USING b ON true WHEN MATCHED THEN DELETE', 'DELETE'],
    ['WITH pg_class AS (SELECT 1) INSERT INTO pg_class VALUES (1)', 'pg_class'],
    ['CREATE TABLE a (LIKE vault.b)', 'vault.b'],
    ['DROP TABLE a, vault.b', 'vault.b'],
    ['DROP SCHEMA vault', 'DROP SCHEMA'],
    ['TRUNCATE a CASCADE', 'CASCADE'],
    ['SET search_path = vault', 'SET'],
    ["CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'", 'CREATE FUNCTION'],
    ['SELECT f(1)', 'f'],
    ['SELECT NULL::vault.b', 'vault.b'],
  ])('refuses %j, and names %s to the agent only', (query, named) => {
    expect(writing(query)).toMatchObject({
      message: expect.stringContaining(`: ${named}.`),
      reason: expect.stringMatching(/is not allowed\.$/),
    });
  });
});

it('checks every argument that holds SQL, and refuses a call with none', () => {
  expect(reporting({ statements: [{ sql: 'TABLE orders', params: ['x'] }], query: null })).toBeUndefined();
  for (const args of [
    { sql: 'TABLE orders', Query: 'TABLE secrets' },
    { queries: ['TABLE orders', 'TABLE secrets'] },
    { sql: 'TABLE orders', query: { text: 'TABLE secrets' } },
    { text: 'TABLE orders' },
    { sql: 'SELECT * FROM `orders`' },
    { sql: `SELECT ${'1+'.repeat(90_000)}1` },
  ]) {
    expect(reporting(args)?.code).toBe(2110);
  }
  expect(constrained({}, { sql_args: ['text'] })({ text: 'TABLE a', query: 'red shoes' })).toBeUndefined();
});

it.each([
  [{ sql: { dialect: 'mysql' } }, /postgres/],
  [{ sql: { statements: ['copy'] } }, /select/],
  [{ sql: { tables: ['order*'] } }, /schema\.table/],
  [{ sql: { functions: ['public.*'] } }, /no wildcard/],
  [{ sql: { functions: ['pg_catalog.query_to_xml'] } }, /cannot be allowed/],
  [{ sql_args: ['text'] }, /no effect without sql/],
])('a context with %j cannot be saved', (settings, why) => {
  const context = { name: 'test', capabilities: [{ tool_pattern: '*', ...settings }] };
  expect(contextSchema.safeParse(context).error?.message).toMatch(why);
});
