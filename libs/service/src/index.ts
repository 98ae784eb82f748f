export { log } from './log.ts';
export type { RunningService, ServiceOptions, StartService } from './service.ts';
