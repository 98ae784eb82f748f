import type { Host } from '../network/host.ts';

/** Who or what receives a call. */
export interface Target {
  text: string;
  /** Set if it is a host or a URL. */
  host?: Host;
  /** Nothing but the URL is sent to it. */
  isFetch?: boolean;
  /** It is the tool or program itself, because the call names nobody. */
  isTool?: boolean;
}
