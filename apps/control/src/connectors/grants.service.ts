import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Operator } from '#auth/operators';
import { Bus } from '#bus';
import { Problem } from '#runtime';
import { askReplicas, grantKey, GrantStore } from '#state';
import { Outbox } from '#store';
import { noteChange } from '../config-changed.ts';
import { reportsOn } from './connector-views.ts';

export const personSchema = z.string().regex(/^[0-9a-f]{48}$/, 'must be the "person" of a grant');

export const listGrantsSchema = z.strictObject({
  person: personSchema.optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().optional(),
});

export type ListGrants = z.output<typeof listGrantsSchema>;

const NO_NATS = new Problem('unavailable', 'NATS does not answer. Try again shortly.');

@Injectable()
export class GrantsService {
  readonly #store: GrantStore;

  constructor(
    private readonly bus: Bus,
    private readonly outbox: Outbox,
  ) {
    this.#store = new GrantStore(bus);
  }

  list({ workspace }: Operator, query: ListGrants) {
    return this.#store.list(workspace, query).catch(() => NO_NATS);
  }

  async remove(operator: Operator, person: string, connector: string): Promise<Problem | undefined> {
    const removed = await this.#store
      .remove(grantKey(operator.workspace, person, connector))
      .catch(() => NO_NATS);
    if (removed instanceof Problem) return removed;
    if (!removed) return new Problem('not_found', 'There is no such grant.');
    await this.outbox.write(async (change) =>
      noteChange(change, operator, ['grant', `${person}/${connector}`], { person, connector }, undefined),
    );
    return undefined;
  }

  async login({ workspace }: Operator, name: string): Promise<{ path: string } | Problem> {
    try {
      const { replicas } = await askReplicas(this.bus, workspace);
      if (!reportsOn(name, replicas).some(({ takes_grants }) => takes_grants))
        return new Problem('not_found', `No connector "${name}" has oauth: { grant: authorization_code }.`);
      return { path: `/v1/grants/${name}/sign-in?ticket=${await this.#store.issueTicket(workspace, name)}` };
    } catch {
      return NO_NATS;
    }
  }
}
