import ipaddr from 'ipaddr.js';

interface Embedding {
  fits: (address: ipaddr.IPv6) => boolean;
  /** Where the four bytes of the IPv4 address are. */
  bytes: readonly number[];
  inverted?: boolean;
}

function within(cidr: string): Embedding['fits'] {
  const range = ipaddr.IPv6.parseCIDR(cidr);
  return (address) => address.match(range);
}

const LAST = [12, 13, 14, 15];
const isTeredo = within('2001::/32');
const isLocalNat64 = within('64:ff9b:1::/48');

/** Packets for such an address go to the IPv4 one. */
const CERTAIN: Embedding[] = [
  { fits: within('::/96'), bytes: LAST }, // IPv4-compatible, RFC 4291
  { fits: within('::ffff:0:0:0/96'), bytes: LAST }, // IPv4-translated, RFC 2765
  { fits: within('64:ff9b::/96'), bytes: LAST }, // NAT64, RFC 6052
  { fits: within('2002::/16'), bytes: [2, 3, 4, 5] }, // 6to4, RFC 3056
  { fits: isTeredo, bytes: LAST, inverted: true }, // Teredo's client, RFC 4380
];

/** They may, depending on the network. Anyone can give a host such an address, so it must not get a host allowed. */
const POSSIBLE: Embedding[] = [
  ...CERTAIN,
  { fits: isTeredo, bytes: [4, 5, 6, 7] }, // Teredo's server
  { fits: ({ parts }) => parts[5] === 0x5efe && ((parts[4] ?? 0) & ~0x300) === 0, bytes: LAST }, // ISATAP, RFC 5214
  // NAT64 with a prefix of the network's own (RFC 8215), of 48, 56, 64 or 96 bits.
  ...[[6, 7, 9, 10], [7, 9, 10, 11], [9, 10, 11, 12], LAST].map((bytes) => ({ fits: isLocalNat64, bytes })),
];

/** The IPv4 addresses inside an IPv6 one. None starts with 0, so `::1` holds none. */
export function embeddedIn(address: ipaddr.IPv6, kind: 'allow' | 'deny'): ipaddr.IPv4[] {
  const all = address.toByteArray();
  return (kind === 'deny' ? POSSIBLE : CERTAIN)
    .filter(({ fits }) => fits(address))
    .map(({ bytes, inverted }) => new ipaddr.IPv4(bytes.map((at) => (all[at] ?? 0) ^ (inverted ? 0xff : 0))))
    .filter(({ octets }) => octets[0] !== 0);
}
