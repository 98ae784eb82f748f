import type { AuditEvent } from '#events';
import {
  type Call,
  CLEAN,
  type CompiledRule,
  type Flow,
  sourceOf,
  teachesTargets,
  withLabels,
} from '#policy';

/** One session's labels under the candidate. No task or result is recorded, so its known targets cannot be replayed. */
export class LabelReplay {
  conversation = CLEAN;
  #mayHaveMoreLabels: boolean;
  #mayKnowTargets: boolean;
  #mayKnowLinks = false;

  constructor(fromItsStart: boolean) {
    this.#mayHaveMoreLabels = this.#mayKnowTargets = !fromItsStart;
  }

  /** False for any event but those that change a conversation between its calls. */
  follow({ type }: AuditEvent): boolean {
    if (type === 'TaskAdded') this.#mayKnowTargets = true;
    else if (type === 'ConversationResumed') this.#mayHaveMoreLabels = this.#mayKnowTargets = true;
    else if (type === 'LabelsCleared') [this.conversation, this.#mayHaveMoreLabels] = [CLEAN, false];
    else return false;
    return true;
  }

  /** Whether the record is enough to say which of the flow rules among `rules` match a call. */
  settles(flow: Flow | undefined, rules: readonly CompiledRule[], hasArguments: boolean): boolean {
    const mayKnow = this.#mayKnowTargets || (this.#mayKnowLinks && flow?.fetches);
    if (hasArguments)
      return !(flow?.lacksLabel && this.#mayHaveMoreLabels) && !(flow?.lacksTarget && mayKnow);
    const has = (label: string) => this.#mayHaveMoreLabels || sourceOf(this.conversation.labels, label);
    return !rules.some(
      ({ onFlow, onAction }) =>
        onFlow?.labels.every(has) && (this.#mayHaveMoreLabels || onFlow.unknownTarget || onAction),
    );
  }

  /** `ran` is undefined if it is not known whether the candidate would have let the call run. */
  take(
    call: Call,
    flow: Flow | undefined,
    replayed: { ran?: boolean; hasArguments: boolean; event: AuditEvent },
  ): void {
    const { ran, hasArguments, event } = replayed;
    if (!flow || ran === false) return;
    // An approver may have chosen to remember.
    if (event.approval_id || call.trustedFields) this.#mayKnowTargets = true;
    this.#mayKnowLinks ||= teachesTargets(flow, {});
    const { labels, known } = this.conversation;
    const next = withLabels(labels, flow.returns, { tool_name: call.tool });
    // What a shell returns depends on its command.
    if (ran && (hasArguments || call.returns)) this.conversation = { labels: next, known };
    else if (next !== labels) this.#mayHaveMoreLabels = true;
  }
}
