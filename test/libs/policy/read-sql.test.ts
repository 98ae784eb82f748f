import { readSql } from '../../../libs/policy/src/sql/read-sql.ts';

const written = (names) => names.map(({ schema, name }) => (schema ? `${schema}.${name}` : name)).toSorted();

describe('the effect of SQL', () => {
  const EFFECTS = {
    read: [
      '',
      "SELECT 'drop table a; --', count(*) FROM a /* DELETE FROM a */",
      'BEGIN; SHOW ALL; COPY a TO STDOUT; COMMIT',
      'EXPLAIN DELETE FROM a',
      "SELECT `a` FROM b WHERE c = '; drop table d' LIMIT 1, 2",
      'DESCRIBE a; SHOW CREATE TABLE a',
      '\\dt',
      '.schema users',
    ],
    write: [
      'INSERT INTO a VALUES (1)',
      'DELETE FROM a WHERE id = 7',
      'DELETE FROM a WHERE 1 = 1 AND id IN (SELECT id FROM b)',
      'UPDATE a SET x = 1 FROM b WHERE a.id = b.id',
      'ALTER TABLE a ALTER x DROP NOT NULL',
      'SELECT * INTO b FROM a',
      "SELECT nextval('s')",
      'DELETE FROM `a` WHERE `id` = 7 LIMIT 1',
      'INSERT INTO a VALUES (1) ON DUPLICATE KEY UPDATE x = 1',
    ],
    destroy: [
      'DROP TABLE a',
      'drop database shop',
      'DROP OWNED BY app',
      'SELECT 1; TRUNCATE a',
      'ALTER TABLE a DROP x',
      'DELETE FROM a',
      'UPDATE a SET x = (SELECT y FROM b WHERE id = 1)',
      'DELETE FROM a WHERE true',
      'DELETE FROM a WHERE id = id',
      "DELETE FROM a WHERE id = 7 OR 'x' = 'x'",
      'WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone',
      'EXPLAIN ANALYZE DELETE FROM a',
      'DO $$ BEGIN DROP TABLE a; END $$',
      'USE shop; /* a\nb */ DROP TABLE `a`',
      'DELETE FROM `a` WHERE 1 = 1',
      '\\c shop\nTRUNCATE a',
    ],
  };
  for (const [effect, texts] of Object.entries(EFFECTS)) {
    it.each(texts)(`is ${effect} for %j`, (text) => expect(readSql(text).effect).toBe(effect));
  }
});

it('finds statements, tables and functions at any depth', () => {
  const { statements, tables, functions, unread } = readSql(
    'WITH moved AS (DELETE FROM Sales."Old" RETURNING *) INSERT INTO b SELECT app.f(lower(x)) FROM moved',
  );
  expect(statements.toSorted()).toEqual(['delete', 'insert', 'select']);
  expect(written(tables)).toEqual(['b', 'sales.Old']);
  expect(written(functions)).toEqual(['app.f', 'lower']);
  expect(unread).toBeUndefined();
});

it('reports another dialect as unread, with its leading keywords', () => {
  expect(readSql('USE shop; REPLACE INTO a VALUES (1)')).toMatchObject({
    statements: ['use', 'replace'],
    unread: 'syntax error at or near "USE"',
  });
});

it.each([
  ['a NUL', 'SELECT 1\0; DROP TABLE a', /NUL/],
  ['too much text', `SELECT ${'1,'.repeat(1e6)}1`, /longer than/],
  ['deep brackets', `SELECT ${'('.repeat(50_000)}1${')'.repeat(50_000)}`, /./],
  ['nested comments', `SELECT 1 ${'/*'.repeat(90_000)}`, /complex/],
  ['a run of operators', `SELECT 1 ${'+-'.repeat(90_000)} 1`, /complex/],
  ['a long chain', `SELECT ${'1+'.repeat(90_000)}1`, /complex|depth/],
  ['deep subqueries', `${'SELECT ('.repeat(400)}SELECT 1${')'.repeat(400)}`, /complex|depth/],
])('leaves %s unread, and reads the next query', (_, text, reason) => {
  expect(readSql(text).unread).toMatch(reason);
  expect(written(readSql('TABLE é').tables)).toEqual(['é']);
});
