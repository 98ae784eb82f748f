export { createHttpApp, listen } from './app.ts';
export { readJsonBody, readJsonBodyYielding } from './body.ts';
export { HealthController, Readiness } from './health.controller.ts';
export { keepOpen, ProblemException, ProblemFilter, requestFaultStatus, sendProblem } from './problem.ts';
export { ProblemInterceptor } from './problem.interceptor.ts';
