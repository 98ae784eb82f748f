import type { Flow } from './call-flow.ts';
import { CLEAN, type Conversation, type LabelSource, withLabels } from './conversation.ts';
import { type Learned, linksNotWritten, targetsInTask, withWritten } from './learn.ts';

/** A conversation that is kept in memory, as in a policy test or a backtest. */
export interface FlowState extends Conversation {
  written: readonly string[];
}

export const NEW_FLOW: FlowState = { ...CLEAN, written: [] };

/** A conversation as a test describes it. */
export function flowStateOf({
  session_has = [],
  task = '',
}: {
  session_has?: string[];
  task?: string;
}): FlowState {
  return { labels: withLabels({}, session_has, {}), known: new Set(targetsInTask(task)), written: [] };
}

export function afterCall(state: FlowState, { returns, wrote }: Flow, source: LabelSource): FlowState {
  return {
    ...state,
    labels: withLabels(state.labels, returns, source),
    written: withWritten(state.written, wrote),
  };
}

export function afterLearning(state: FlowState, { targets, links }: Learned): FlowState {
  return {
    ...state,
    known: new Set([...state.known, ...targets, ...linksNotWritten(links, new Set(state.written))]),
  };
}
