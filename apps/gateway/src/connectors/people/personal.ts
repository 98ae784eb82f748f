import type { Refusal } from '#refusal';
import type { Tokens } from '../credentials/oauth/access-tokens.ts';
import type { Secrets } from '../credentials/secrets.ts';
import type { Pools } from '../mcp/http/pools.ts';
import type { Failure } from '../upstream.ts';
import type { SharedTools } from './shared-tools.ts';

/** What makes a `Connector` one person's. There may be thousands, so it does nothing while it is not used. */
export interface Personal {
  secrets: Secrets;
  tokens: Tokens | undefined;
  tools: SharedTools;
  pools: Pools;
  /** The refusal for a call that failed over its token. */
  explain(failure: Failure): Promise<Refusal | undefined>;
}
