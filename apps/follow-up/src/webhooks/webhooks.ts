import type { Config } from '#config';

export type Webhook = Config['webhooks'][string] & { name: string };

/** The webhooks of the config file as it was last read. */
export class Webhooks {
  all: Webhook[] = [];

  constructor(section: Config['webhooks']) {
    this.replace(section);
  }

  replace(section: Config['webhooks']): void {
    this.all = Object.entries(section).map(([name, webhook]) => ({ ...webhook, name }));
  }

  find(workspace: string, name: string): Webhook | undefined {
    return this.all.find((webhook) => webhook.workspace === workspace && webhook.name === name);
  }
}
