import { type Address, readAddress } from './address.ts';

/** A name in lower-case ASCII with no final dot, or an address. Both once a name is resolved; neither if unreadable. */
export interface Host {
  readonly name?: string;
  readonly address?: Address;
}

/** An address that clients may read in different ways. Deny lists refuse it too. */
export const UNREADABLE: Host = {};
/** No address yet, such as a template or a variable. It is on no list. */
export const UNKNOWN_HOST: Host = {};

const MAX_NAME_LENGTH = 253;
// Converting an international name takes quadratic time, so a hopeless one is not tried.
export const MAX_WRITTEN_LENGTH = 1024;

/** Reads a host alone, with no scheme or port, as the URL standard does. */
export function readHost(text: string): Host {
  // Only an IPv6 address has a zone. Elsewhere "%" starts an escape, as in "10.0.0.1%2ea.example".
  const address = text.includes('%') && !text.includes(':') ? undefined : readAddress(text);
  if (address) return { address };
  if (text.length > MAX_WRITTEN_LENGTH || /[\s/\\:@?#]/.test(text)) return UNREADABLE;
  const name = URL.parse(`http://${text}`)?.hostname.replace(/\.$/, '') ?? '';
  if (name.length > MAX_NAME_LENGTH || !/^[\w-]+(?:\.[\w-]+)*$/.test(name)) return UNREADABLE;
  // Percent escapes and full-width digits may have spelled an address.
  const spelled = name === text ? undefined : readAddress(name);
  return spelled ? { address: spelled } : { name };
}
