import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Installation1799081000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE installation (mask_tag text PRIMARY KEY);
      INSERT INTO installation VALUES (left(gen_random_uuid()::text, 8))`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE installation');
  }
}
