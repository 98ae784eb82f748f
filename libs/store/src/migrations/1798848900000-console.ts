import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Console1798848900000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- "hash" is that of a link's code, and once redeemed that of the token it was traded for.
      CREATE TABLE sign_ins (
        hash text PRIMARY KEY,
        key_hash text NOT NULL,
        redeemed boolean NOT NULL DEFAULT false,
        expires_at timestamptz NOT NULL
      );

      -- Decisions by minute and by hour. "refused_tool" and "rule_id" are empty where there is none.
      CREATE TABLE call_counts (
        workspace text,
        unit text,
        start timestamptz,
        verdict text,
        refused_tool text,
        rule_id text,
        count bigint NOT NULL,
        PRIMARY KEY (workspace, unit, start, verdict, refused_tool, rule_id)
      );

      -- The last event that those counts include.
      CREATE TABLE counted_events (
        workspace text PRIMARY KEY,
        seq bigint NOT NULL
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE sign_ins, call_counts, counted_events');
  }
}
