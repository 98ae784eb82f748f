import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Operator } from '#auth/operators';
import { Bus } from '#bus';
import { log, Problem } from '#runtime';
import { type Accept, type Accepted, askReplicas } from '#state';
import { lock, Outbox } from '#store';
import { connectorViews, reportsOn } from './connector-views.ts';
import { PinCollector } from './pin-collector.ts';
import { changedPins, savePins } from './pin-records.ts';
import { accepted, type Pin } from './pin.ts';

const NO_GATEWAYS = new Problem('unavailable', 'The gateways cannot be asked just now. Try again shortly.');

@Injectable()
export class ConnectorsService {
  constructor(
    private readonly bus: Bus,
    private readonly store: DataSource,
    private readonly outbox: Outbox,
    private readonly collector: PinCollector,
  ) {}

  async list({ workspace }: Operator) {
    const survey = await this.#survey(workspace);
    if (survey instanceof Problem) return survey;
    const changed = await changedPins(this.store.manager, workspace);
    return {
      items: connectorViews(survey.replicas, survey.silent, changed),
      next_cursor: null,
      gateways: survey.replicas.length,
    };
  }

  async accept(
    { workspace, name: actor }: Operator,
    name: string,
    { digests }: Accept,
  ): Promise<Accepted | Problem> {
    const survey = await this.#survey(workspace);
    if (survey instanceof Problem) return survey;
    const listings = reportsOn(name, survey.replicas).map(({ id, tools }) => ({
      id,
      byKey: new Map(tools.map(({ key, digest }) => [key, digest])),
    }));
    const listedAs = ({ key }: Pin) => new Map(listings.map(({ id, byKey }) => [id, byKey.get(key) ?? '']));

    return this.outbox.write(async (change) => {
      await lock(change.tx, 'pins');
      const changed = (await changedPins(change.tx, workspace)).filter(({ connector }) => connector === name);
      if (listings.length === 0 && changed.length === 0)
        return new Problem('not_found', 'No such connector.');
      const chosen = digests ? reviewed(changed, new Set(digests)) : changed;
      if (chosen instanceof Problem) return chosen;
      const pins = chosen.map((pin) => accepted(pin, listedAs(pin)));
      await savePins(change, pins);
      const tools = pins.map((pin) => ({ tool: `${name}.${pin.name}`, digest: pin.pinned.digest }));
      for (const { tool, digest } of tools) {
        change.emit({
          type: 'ConfigChanged',
          workspace,
          actor,
          action: 'updated',
          object: 'pin',
          object_id: tool,
          tool_name: tool,
          definition_digest: digest,
        });
      }
      return { accepted: tools };
    });
  }

  /** What each replica lists now. On return, every changed definition in those lists is stored. */
  async #survey(workspace: string) {
    try {
      const survey = await askReplicas(this.bus, workspace);
      await this.collector.collect();
      return survey;
    } catch (err) {
      log.warn({ err }, 'could not ask the gateways about their connectors');
      return NO_GATEWAYS;
    }
  }
}

/** The pins whose changes the request names. It must name every change of each such pin. */
function reviewed(changed: Pin[], digests: ReadonlySet<string>): Pin[] | Problem {
  const pending = new Set(changed.flatMap(({ changes }) => changes.map(({ digest }) => digest)));
  const stale = [...digests].find((digest) => !pending.has(digest));
  if (stale)
    return new Problem('conflict', `No change with the digest ${stale} is waiting. Nothing was accepted.`);
  const named = changed.filter(({ changes }) => changes.some(({ digest }) => digests.has(digest)));
  const unseen = named.find(({ changes }) => changes.some(({ digest }) => !digests.has(digest)));
  if (!unseen) return named;
  const tool = `${unseen.connector}.${unseen.name}`;
  return new Problem('conflict', `${tool} has another change, which needs review too. Nothing was accepted.`);
}
