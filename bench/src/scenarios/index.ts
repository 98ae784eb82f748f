import type { Scenario } from '../harness/scenario.ts';
import { signed } from './signed.ts';

export const scenarios: Record<string, Scenario> = { signed };
