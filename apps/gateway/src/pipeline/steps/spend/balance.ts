/** A reservation that is not settled in this time counts as spent: its replica has probably crashed. */
const RESERVATION_MS = 15 * 60_000;

interface Reserved {
  id: string;
  microcents: number;
  until: number;
}

/** A session's spend in microcents, reservations included. It is a plain number while there are none. */
export type Balance = number | { total: number; reserved: Reserved[] };

/** In microcents. A tool has one price, so for its call the three are equal. */
export interface Amount {
  /** With less than this, the call cannot run. */
  least: number;
  /** With less than this, it runs with a lower output limit. */
  wanted: number;
  /** Taken if the cap leaves that much. */
  most: number;
}

export interface Granted {
  microcents: number;
  /** The session's spend with this amount, and without other reservations. */
  total: number;
}

/** Takes what the cap allows. `wait` means that more may be free once other requests have settled. */
export function take(
  balance: Balance,
  { least, wanted, most }: Amount,
  cap: number,
  now: number,
  reserveAs?: string,
): [Balance, Granted | 'wait' | 'over'] {
  const { total, reserved } = read(balance, now);
  const spent = reserved.reduce((rest, { microcents }) => rest - microcents, total);
  if (spent + least > cap) return [balance, 'over'];
  if (most === 0) return [balance, { microcents: 0, total: spent }];
  if (total + wanted > cap && reserved.length > 0) return [balance, 'wait'];
  const microcents = Math.min(most, cap - total);
  if (reserveAs) reserved.push({ id: reserveAs, microcents, until: now + RESERVATION_MS });
  return [write(total + microcents, reserved), { microcents, total: spent + microcents }];
}

/** Ends the reservation `id`, if there is one, and corrects the total. */
export function settle(balance: Balance, change: number, now: number, id?: string): Balance {
  const { total, reserved } = read(balance, now);
  return write(
    Math.max(0, total + change),
    reserved.filter((each) => each.id !== id),
  );
}

function read(balance: Balance, now: number) {
  if (typeof balance === 'number') return { total: balance, reserved: [] as Reserved[] };
  return { total: balance.total, reserved: balance.reserved.filter(({ until }) => until > now) };
}

function write(total: number, reserved: Reserved[]): Balance {
  return reserved.length > 0 ? { total, reserved } : total;
}
