import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Labels1799082000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE policies ADD known_targets jsonb, ADD conversation jsonb');
    await runner.query('ALTER TABLE sessions ADD labels_cleared_at timestamptz');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE sessions DROP labels_cleared_at');
    await runner.query('ALTER TABLE policies DROP known_targets, DROP conversation');
  }
}
