import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ApprovalReason1799083500000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE approvals ADD reason text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE approvals DROP reason');
  }
}
