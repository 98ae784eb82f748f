import type { Item } from '../api/types.ts';

export const EVENTS = '/api/workspace/firewall/events';
export type AuditEvent = Item<typeof EVENTS>;
