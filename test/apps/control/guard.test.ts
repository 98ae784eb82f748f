import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

test('a route that declares no role is closed, even to the first admin', async () => {
  const program = fileURLToPath(new URL('../../fixtures/guarded-routes.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [program]);
  expect(JSON.parse(stdout)).toEqual({ declared: 204, forgotten: 403, served: ['declared'] });
});
