export { Allowance } from './allowance.ts';
export { InFlight } from './in-flight.ts';
export { log } from './log.ts';
export { nestLogger } from './nest-logger.ts';
export { Problem, type RelayedReply, type RelayedRequest } from './problem.ts';
export { failingJobs, pause, repeat, type Repeating, untilDone } from './repeat.ts';
export { DEFAULT_DRAIN, type RunningService, type ServiceOptions, type StartService } from './service.ts';
export { tether } from './tether.ts';
export { tlsOptions } from './tls.ts';
