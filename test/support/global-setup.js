import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setUp() {
  process.env.CALLWARD_TEST_ROOT = mkdtempSync(join(tmpdir(), 'callward-test-'));
}
