import ipaddr from 'ipaddr.js';

/** Whoever has one IPv6 address has its whole /64. */
export function networkOf(address: string): string {
  const bytes = ipaddr.isValid(address) ? ipaddr.process(address).toByteArray() : [];
  return bytes.slice(0, 8).join('.');
}
