export {
  type Accept,
  type Accepted,
  acceptedSchema,
  acceptSchema,
  connectorSchema,
  type ConnectorView,
} from './api.ts';
export { answerReports, askReplicas, type ConnectorReport, type ReplicaReport } from './reports.ts';
export { describeTool, MAX_DEFINITION_DEPTH, type Sighting } from './sighting.ts';
export { Sightings } from './sightings.ts';
