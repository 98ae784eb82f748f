import type { Scenario } from '../harness/scenario.ts';
import { backtest } from './backtest.ts';
import { audit } from './audit.ts';
import { history } from './history.ts';
import { limits } from './limits.ts';
import { sessions } from './sessions.ts';
import { sequences } from './sequences.ts';
import { llm } from './llm.ts';
import { mcp } from './mcp.ts';
import { results } from './results.ts';
import { sandbox } from './sandbox.ts';
import { signed } from './signed.ts';
import { writes } from './writes.ts';

export const scenarios: Record<string, Scenario> = {
  signed,
  writes,
  mcp,
  llm,
  sessions,
  limits,
  sequences,
  audit,
  history,
  results,
  sandbox,
  backtest,
};
