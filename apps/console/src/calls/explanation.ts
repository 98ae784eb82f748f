import type { Reply } from '../api/types.ts';

export const EXPLAIN = '/api/workspace/firewall/explain';
export type Explanation = Reply<'post', typeof EXPLAIN>;
