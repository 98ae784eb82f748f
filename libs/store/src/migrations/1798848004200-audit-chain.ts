import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AuditChain1798848004200 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- "body" is a signed checkpoint or cut. Neither digests nor ciphertext compress, so Postgres need not try.
      CREATE TABLE checkpoints (
        workspace text COLLATE "C",
        seq bigint,
        time timestamptz NOT NULL,
        body text NOT NULL,
        PRIMARY KEY (workspace, seq)
      );
      ALTER TABLE checkpoints ALTER body SET STORAGE EXTERNAL;

      CREATE TABLE payloads (
        event_id uuid PRIMARY KEY,
        sealed bytea NOT NULL
      );
      ALTER TABLE payloads ALTER sealed SET STORAGE EXTERNAL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The checkpoints prove the audit trail, and are never reverted.'));
  }
}
