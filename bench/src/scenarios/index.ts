import type { Scenario } from '../harness/scenario.ts';
import { limits } from './limits.ts';
import { signed } from './signed.ts';

export const scenarios: Record<string, Scenario> = { signed, limits };
