import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Tickets1798848004100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A row goes when its ticket is used.
      CREATE TABLE tickets (
        hash text PRIMARY KEY,
        session jsonb NOT NULL,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX ON tickets (expires_at);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE tickets');
  }
}
