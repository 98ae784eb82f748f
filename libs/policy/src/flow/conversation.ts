import { EVERY_LABEL } from './schema.ts';

/** The call that first put a label on a conversation. It names none if the label stands for lost state. */
export interface LabelSource {
  tool_name?: string;
  call_id?: string;
  time?: string;
}

export type Labels = Readonly<Record<string, LabelSource>>;

/** What a rule's conditions read of a conversation. Both parts only grow. */
export interface Conversation {
  labels: Labels;
  /** Digests of the known targets and links. */
  known: ReadonlySet<string>;
}

export const CLEAN: Conversation = { labels: {}, known: new Set() };

export function sourceOf(labels: Labels, label: string): LabelSource | undefined {
  return Object.hasOwn(labels, label) ? labels[label] : labels[EVERY_LABEL];
}

/** The same object if it has them all. */
export function withLabels(labels: Labels, more: readonly string[], source: LabelSource): Labels {
  const added = more.filter((label) => !sourceOf(labels, label));
  return added.length > 0
    ? { ...labels, ...Object.fromEntries(added.map((label) => [label, source])) }
    : labels;
}
