import { counter, histogram } from '#runtime/telemetry';

const QUICK = [25e-6, 1e-4, 25e-5, 5e-4, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30];
const SLOW = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];

export const calls = counter(
  { name: 'callward_calls_total', help: 'Calls that have ended, with the code that the agent got, or 0.' },
  'door',
  'verdict',
  'code',
);

export const stepSeconds = histogram(
  { name: 'callward_step_seconds', help: 'Time in each step of the path of a call.', bounds: QUICK },
  'door',
  'step',
);

export const overheadSeconds = histogram(
  {
    name: 'callward_overhead_seconds',
    help: "A call's time in the gateway, less the waits for its tool, its model or a person.",
    bounds: QUICK,
  },
  'door',
);

export const UPSTREAM = {
  connector: histogram(
    { name: 'callward_dispatch_seconds', help: "Time from dispatch to a connector's answer.", bounds: SLOW },
    'connector',
    'status',
  ),
  provider: histogram(
    {
      name: 'callward_model_seconds',
      help: "Time from dispatch to the end of a model's reply.",
      bounds: SLOW,
    },
    'provider',
    'status',
  ),
};
