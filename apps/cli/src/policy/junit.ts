import type { Fault } from '#config';
import { printable } from '../operator/terminal.ts';

/** One call of a test file, and its place there. */
export interface TestedCall extends Omit<Fault, 'message'> {
  case: string;
  tool: string;
  failure?: string;
}

/** One suite for each file, and one test for each call. */
export function junitReport(tests: TestedCall[]): string {
  const suites = [...new Set(tests.map(({ file }) => file))].flatMap((file) => {
    const own = tests.filter((test) => test.file === file);
    return [`  <testsuite name="${escaped(file)}" ${totals(own)}>`, ...own.map(testCase), '  </testsuite>'];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals(tests)}>`,
    ...suites,
    '</testsuites>',
    '',
  ].join('\n');
}

function totals(tests: TestedCall[]): string {
  return `tests="${tests.length}" failures="${tests.filter(({ failure }) => failure).length}"`;
}

function testCase({ case: name, tool, path, file, line, failure }: TestedCall): string {
  const call = `${path.slice(path.indexOf('.') + 1)} ${tool}`;
  const start = `    <testcase classname="${escaped(name)}" name="${escaped(call)}" file="${escaped(file)}" line="${line}"`;
  return failure ? `${start}><failure message="${escaped(failure)}"/></testcase>` : `${start}/>`;
}

// XML has no way to write a control character, or the last two of the basic plane.
function escaped(text: string): string {
  return printable(text)
    .replace(/[\ufffe\uffff]/g, '\ufffd')
    .replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
}
