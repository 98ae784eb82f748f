import { loadConfig } from '#config';
import { writeConfig } from '../../support/folders.ts';

const load = (entry) =>
  loadConfig(writeConfig({ connectors: { crm: { url: 'https://a.example/mcp', ...entry } } }), [
    'connectors',
  ]);
const client = { token_url: 'https://id.example/token', client_id: 'a', client_secret: 'b' };

test.each([
  [{ oauth: { grant: 'token_exchange' } }, 'token_url: is required'],
  [{ oauth: { grant: 'on_behalf_of', ...client } }, 'scopes: must name a scope'],
  [{ oauth: { grant: 'authorization_code', ...client } }, 'token_url: does not go with the grant'],
  [{ oauth: { grant: 'authorization_code', client_secret: 'b' } }, 'needs "client_id"'],
  [{ url: 'https://a.example/${caller.sub}' }, "works only in a connector's headers"],
])('refuses %j', (entry, fault) => {
  expect(() => load(entry)).toThrow(fault);
});

test("a person's name stays one value of one header, and is not expanded in its turn", () => {
  const { headers } = load({ headers: { who: 'name="${caller.name}" $${caller.sub}' } }).connectors.crm
    .server;
  const { text, values } = headers.who.forCaller({ name: ' a",\r\n${HOME}%' }).expand();
  expect([text, values]).toEqual(['name="%20a%22%2C%0D%0A${HOME}%25" ${caller.sub}', []]);
});
