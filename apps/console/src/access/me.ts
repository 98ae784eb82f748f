import { createContext, use } from 'react';
import type { Reply } from '../api/types.ts';

type Operator = Reply<'get', '/api/workspace/me'>;
export type Role = Operator['role'];

export const ROLES: Role[] = ['launcher', 'approver', 'member', 'developer', 'admin'];

export const Me = createContext<Operator>({ name: '', workspace: '', role: 'launcher' });

/** Only decides what is shown. The server decides what is done. */
export function useCan(): (least: Role) => boolean {
  const { role } = use(Me);
  return (least) =>
    ROLES.indexOf(role) >= ROLES.indexOf(least) && !(least === 'approver' && role === 'member');
}
