import { locateCallward } from '../../../apps/cli/src/stack/locate.ts';
import { StackRecord } from '../../../apps/cli/src/stack/record.ts';
import { tempFolder, writeConfig } from '../../support/folders.ts';

const local = { controlUrl: 'http://127.0.0.1:2', gatewayUrl: 'http://127.0.0.1:1' };
const remote = { CALLWARD_URL: 'https://control.example/', CALLWARD_TOKEN: 'remote' };

const setEnv = (variables) => (process.env = { ...original, ...variables });
const original = { ...process.env, CALLWARD_URL: '', CALLWARD_TOKEN: '', CALLWARD_GATEWAY_URL: '' };

let dataDir;
let record;
beforeEach(async () => {
  setEnv({});
  dataDir = tempFolder();
  record = await StackRecord.claim(dataDir);
});

test('a data folder gives its addresses and admin key, and never gets the key of another Callward', () => {
  record.publish({ ...local, adminToken: 'admin' });
  setEnv(remote);
  expect(locateCallward(dataDir)).toEqual({ ...local, token: 'admin' });
});

test('CALLWARD_TOKEN alone replaces the admin key', () => {
  record.publish({ ...local, adminToken: 'admin' });
  setEnv({ CALLWARD_TOKEN: 'member' });
  expect(locateCallward(dataDir).token).toBe('member');
});

test('CALLWARD_URL needs a token, and a gateway only when one is used', () => {
  setEnv({ CALLWARD_URL: remote.CALLWARD_URL });
  expect(() => locateCallward()).toThrow(/CALLWARD_TOKEN/);
  setEnv(remote);
  expect(locateCallward().controlUrl).toBe('https://control.example');
  expect(() => locateCallward().gatewayUrl).toThrow(/CALLWARD_GATEWAY_URL/);
  setEnv({ ...remote, CALLWARD_GATEWAY_URL: 'https://gateway.example' });
  expect(locateCallward().gatewayUrl).toBe('https://gateway.example');
});

test('a stack that is still starting says so', () => {
  expect(() => locateCallward(dataDir)).toThrow(/still starting/);
});

test('a record whose process id now belongs to another process is not a running stack', async () => {
  const stale = { owner: { pid: process.pid, started: '1' }, children: {}, addresses: local };
  writeConfig(JSON.stringify(stale), `${dataDir}/running.json`);
  expect(() => locateCallward(dataDir)).toThrow(/not running/);
  await expect(StackRecord.claim(dataDir)).resolves.toBeInstanceOf(StackRecord);
});
