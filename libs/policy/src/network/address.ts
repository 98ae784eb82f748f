import ipaddr from 'ipaddr.js';
import { Fault } from '../validation.ts';
import { embeddedIn } from './embedded.ts';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type AddressRange = [network: Address, bits: number];

const MAPPED_PREFIX_BITS = 96;

/** Any spelling that a URL may have (`0x7f.1`, `2130706433`). An IPv4-mapped address is that IPv4 address. */
export function readAddress(text: string): Address | undefined {
  const bare = /^\[?([\da-fx.:]+)(?:%[\w.-]+)?\]?$/i.exec(text.trim())?.[1];
  if (bare === undefined) return undefined;
  const host = URL.parse(bare.includes(':') ? `http://[${bare}]` : `http://${bare}`)?.hostname ?? '';
  if (host.startsWith('[')) return ipaddr.process(host.slice(1, -1));
  return /^\d+\.\d+\.\d+\.\d+$/.test(host) ? ipaddr.IPv4.parse(host) : undefined;
}

export function readRange(text: string): AddressRange | Fault {
  // Shorthand is refused: people read "10/8" as 10.0.0.0/8, and parsers as 0.0.0.10/8.
  const [, written = '', length] = /^([\da-f.:]+)\/(\d{1,3})$/i.exec(text) ?? [];
  const isV6 = written.includes(':');
  const network = isV6 || ipaddr.IPv4.isValidFourPartDecimal(written) ? readAddress(written) : undefined;
  const bits = Number(length) - (isV6 && network?.kind() === 'ipv4' ? MAPPED_PREFIX_BITS : 0);
  return network && bits >= 0 && bits <= bitsOf(network)
    ? [network, bits]
    : new Fault('not a CIDR range such as 10.0.0.0/8 or fd00::/8');
}

export function bitsOf(address: Address): number {
  return address.kind() === 'ipv4' ? 32 : 128;
}

/** An IPv6 address is also in the range of an IPv4 address that it embeds. */
export function inRange(
  address: Address,
  [network, bits]: AddressRange,
  kind: 'allow' | 'deny' = 'allow',
): boolean {
  if (address.kind() === network.kind()) return address.match(network, bits);
  return (
    address instanceof ipaddr.IPv6 && embeddedIn(address, kind).some((inner) => inner.match(network, bits))
  );
}
