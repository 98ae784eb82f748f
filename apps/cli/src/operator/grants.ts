import { setTimeout as sleep } from 'node:timers/promises';
import type { GrantView } from '#state';
import { Failure } from '../failure.ts';
import type { Callward } from '../stack/locate.ts';
import { askControl, type Control } from './api.ts';

const LOGIN_MS = 600_000;

export async function listGrants(control: Control, cursor = ''): Promise<GrantView[]> {
  const path = `/grants?limit=1000&cursor=${encodeURIComponent(cursor)}`;
  const { items, next_cursor } = await askControl<{ items: GrantView[]; next_cursor: string | null }>(
    control,
    path,
  );
  return next_cursor === null ? items : [...items, ...(await listGrants(control, next_cursor))];
}

async function localGrant(control: Control, name: string): Promise<GrantView | undefined> {
  return (await listGrants(control)).find(
    ({ connector, issuer }) => connector === name && issuer === 'local',
  );
}

/** Prints a link for the local user, and waits until they have signed in. */
export async function logIn(callward: Callward, name: string): Promise<void> {
  const before = await localGrant(callward, name);
  const { path } = await askControl<{ path: string }>(
    callward,
    `/connectors/${encodeURIComponent(name)}/login`,
    'POST',
  );
  console.error(`Open this link in a browser to sign in to ${name}:`);
  console.log(callward.gatewayUrl + path);
  for (const giveUpAt = Date.now() + LOGIN_MS; Date.now() < giveUpAt; await sleep(500))
    if ((await localGrant(callward, name))?.granted_at !== before?.granted_at)
      return console.error(`Signed in to ${name}.`);
  throw new Failure('nobody signed in within 10 minutes');
}

export async function logOut(control: Control, name: string, person?: string): Promise<void> {
  const key = person ?? (await localGrant(control, name))?.person;
  if (!key) throw new Failure(`you are not signed in to ${name}`);
  await askControl(control, `/grants/${encodeURIComponent(key)}/${encodeURIComponent(name)}`, 'DELETE');
  console.error(`Removed the grant for ${name}.`);
}
