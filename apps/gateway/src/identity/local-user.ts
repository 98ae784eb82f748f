import { CONNECT_WID, HOOK_WID } from '#seal';
import type { GatewaySettings } from '../settings.ts';
import type { Caller } from './caller.ts';
import { type Person, personKey } from './person.ts';

const name = process.env['USER'] ?? process.env['USERNAME'] ?? 'local';

export const LOCAL_USER: Person = { key: personKey('', 'local'), issuer: 'local', sub: name, name };

/** On a laptop, `callward connect` and the hook work for its one user, whatever `sub` their sessions state. */
export function personOf(
  { person, session: { wid } }: Caller,
  settings: GatewaySettings,
): Person | undefined {
  return person ?? (settings.isLaptop && (wid === CONNECT_WID || wid === HOOK_WID) ? LOCAL_USER : undefined);
}
