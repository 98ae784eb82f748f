import type { ConversationId } from '#state';
import type { SessionRow } from '../entities/session.ts';

export function conversationOf({ workspace, id, created_at, labels_cleared_at }: SessionRow): ConversationId {
  return { workspace, id, created_at: created_at.getTime(), labels_cleared_at: labels_cleared_at?.getTime() };
}
