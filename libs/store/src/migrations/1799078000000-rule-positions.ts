import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RulePositions1799078000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The rule's place in the list that was last saved. Rules without one follow, by id.
      ALTER TABLE rules ADD position integer;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE rules DROP position');
  }
}
