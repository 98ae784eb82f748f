export { serveMetrics } from './metrics-port.ts';
export { gauge, type Snapshot, snapshot } from './registry.ts';
export { type Count, counter, type Distribution, histogram } from './tallies.ts';
export { type SpanEnding, type OpenSpan, openSpan, startTraces } from './traces/traces.ts';
