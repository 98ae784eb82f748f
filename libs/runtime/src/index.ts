export { PerMinuteLimiter } from './per-minute-limiter.ts';
export { InFlight } from './in-flight.ts';
export { log } from './log.ts';
export { isMissingProgram } from './missing-program.ts';
export { nestLogger } from './nest-logger.ts';
export { Problem, type RelayedReply, type RelayedRequest } from './problem.ts';
export { failingJobs, pause, repeat, type Repeating, untilDone } from './repeat.ts';
export {
  DEFAULT_DRAIN,
  type RunningService,
  type SandboxProgram,
  type SandboxSetting,
  type ServiceOptions,
  type StartService,
} from './service.ts';
export { serviceScope } from './service-scope.ts';
export { signalOnExit } from './signal-on-exit.ts';
export { tlsOptions } from './tls.ts';
export { parseJsonYielding } from './large-json.ts';
