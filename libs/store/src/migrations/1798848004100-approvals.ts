import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Approvals1798848004100 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE approvals (
        id uuid PRIMARY KEY,
        workspace text NOT NULL,
        session_id text NOT NULL,
        request text NOT NULL,
        state text NOT NULL,
        used boolean NOT NULL,
        expires_at timestamptz NOT NULL,
        decided_by text,
        decided_at timestamptz,
        epoch float8 NOT NULL,
        delivered boolean NOT NULL
      );
      CREATE INDEX ON approvals (workspace, id);
      CREATE INDEX ON approvals (workspace, state, id);
      CREATE INDEX ON approvals (expires_at) WHERE state = 'pending' OR (state = 'approved' AND NOT used);
      CREATE INDEX ON approvals (id) WHERE NOT delivered;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE approvals');
  }
}
