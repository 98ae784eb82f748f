import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ToolPins1798848500000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- "body" is JSON, kept as text since jsonb would respell numbers and refuse some strings.
      CREATE TABLE tool_pins (
        id text PRIMARY KEY,
        workspace text NOT NULL,
        is_changed boolean NOT NULL,
        body text NOT NULL
      );
      CREATE INDEX ON tool_pins (workspace) WHERE is_changed;
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE tool_pins');
  }
}
