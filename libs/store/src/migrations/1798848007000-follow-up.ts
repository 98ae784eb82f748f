import type { MigrationInterface, QueryRunner } from 'typeorm';

export class FollowUp1798848007000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The matches whose actions have been taken.
      CREATE TABLE followed_matches (id text PRIMARY KEY);

      -- The last event of each workspace that was offered to its webhooks.
      CREATE TABLE webhook_cursors (
        workspace text PRIMARY KEY,
        seq bigint NOT NULL
      );

      -- A delivery that is never due is parked.
      CREATE TABLE webhook_deliveries (
        id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
        workspace text NOT NULL,
        webhook text NOT NULL,
        event_id text NOT NULL,
        body text NOT NULL,
        attempts integer NOT NULL DEFAULT 0,
        due_at timestamptz DEFAULT now(),
        last_error text
      );
      CREATE INDEX ON webhook_deliveries (workspace, webhook, due_at, id);
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE webhook_deliveries, webhook_cursors, followed_matches');
  }
}
