export { Authenticator, hashToken } from './authenticator.ts';
export { hasRole, hasScope, type Operator, type Rank } from './operator.ts';
