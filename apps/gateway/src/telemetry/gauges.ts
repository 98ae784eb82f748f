import { Injectable } from '@nestjs/common';
import { Refusal } from '#refusal';
import { gauge } from '#runtime/telemetry';
import type { ConnectorReport } from '#state';
import { Connectors } from '../connectors/index.ts';
import { GatewaySettings } from '../settings.ts';
import { LiveState } from '../state/live-state.ts';
import { calls } from './call-metrics.ts';

/** What a scrape reads of the gateway's state. */
@Injectable()
export class Gauges {
  constructor(state: LiveState, connectors: Connectors, settings: GatewaySettings) {
    const ofEach = (read: (report: ConnectorReport) => number) => () =>
      Object.entries(settings.connectors).flatMap(([connector, { workspace }]) => {
        const report = connectors.get(workspace, connector)?.report();
        return report ? { labels: { connector }, value: read(report) } : [];
      });

    gauge(
      { name: 'callward_lease_valid', help: 'Whether the rules are known to be current.', aggregator: 'min' },
      () => Number(!(state.view() instanceof Refusal)),
    );
    gauge(
      { name: 'callward_connector_up', help: 'Whether the connector is connected.', aggregator: 'min' },
      ofEach(({ status }) => Number(status === 'up')),
    );
    gauge(
      { name: 'callward_connector_calls_in_flight', help: 'Calls that wait for the connector.' },
      ofEach(({ in_flight }) => in_flight),
    );

    // Prometheus sees no rise in a series that first appears above 0, and these are the ones that alerts watch.
    for (const door of ['signed', 'mcp', 'hook', 'llm']) {
      calls(door, 'allow', 0);
      calls(door, 'deny', 5000);
    }
  }
}
