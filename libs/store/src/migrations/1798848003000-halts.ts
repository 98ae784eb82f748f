import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Halts1798848003000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- With neither a connector nor a session, a row is about the whole workspace.
      CREATE TABLE halts (
        id text COLLATE "C" PRIMARY KEY,
        workspace text NOT NULL,
        connector text,
        session_id text,
        halted boolean NOT NULL,
        actor text NOT NULL,
        reason text,
        changed_at timestamptz NOT NULL DEFAULT now(),
        expires_at timestamptz
      );
      CREATE INDEX ON halts (workspace, id) WHERE halted;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE halts');
  }
}
