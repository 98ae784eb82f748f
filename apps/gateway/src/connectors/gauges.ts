import { gauge } from '#runtime/telemetry';
import type { ConnectorReport } from '#state';
import type { Connectors } from './connectors.ts';

export function registerGauges(connectors: Connectors): void {
  const ofEach = (read: (report: ConnectorReport) => number) => () =>
    connectors
      .all()
      .map((connector) => ({ labels: { connector: connector.name }, value: read(connector.report()) }));
  gauge(
    { name: 'callward_connector_up', help: 'Whether the connector is connected.', aggregator: 'min' },
    ofEach(({ status }) => Number(status === 'up')),
  );
  gauge(
    { name: 'callward_connector_calls_in_flight', help: 'Calls that wait for the connector.' },
    ofEach(({ in_flight }) => in_flight),
  );
}
