import { rmSync } from 'node:fs';

export default function tearDown() {
  rmSync(process.env.CALLWARD_TEST_ROOT, { recursive: true, force: true });
}
