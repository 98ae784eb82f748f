export { Authenticator, hashToken } from './authenticator.ts';
export { hasRole, hasScope, type Operator, type Rank, type Role } from './operator.ts';
