import { readdirSync } from 'node:fs';
import { runTestFile } from '../../../apps/cli/src/policy/test.ts';

// These are test files as `callward policy test` takes them.
const FOLDER = 'test/libs/policy/cases';

describe.each(readdirSync(FOLDER))('%s', (file) => {
  test.each(runTestFile(`${FOLDER}/${file}`))('$case: line $line', ({ failure }) => {
    expect(failure).toBeUndefined();
  });
});
