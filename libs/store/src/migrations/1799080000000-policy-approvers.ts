import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PolicyApprovers1799080000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE policies ADD approvers jsonb');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE policies DROP approvers');
  }
}
