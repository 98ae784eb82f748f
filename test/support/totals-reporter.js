/**
 * Ends a run in CI with one plain line. A file that could not run at all counts as a failure. A skipped test fails the
 * run too, since CI is root and has every program.
 */
export default class TotalsReporter {
  #skipped = 0;

  getLastError() {
    return this.#skipped > 0 ? new Error('tests were skipped') : undefined;
  }

  onRunComplete(_contexts, { numPassedTests, numFailedTests, numRuntimeErrorTestSuites, numPendingTests }) {
    this.#skipped = numPendingTests;
    const skipped = numPendingTests > 0 ? `, ${numPendingTests} skipped, which CI does not allow` : '';
    const line = `${numPassedTests} passed, ${numFailedTests + numRuntimeErrorTestSuites} failed${skipped}`;
    // Jest prints its own summary after the reporters have run.
    process.once('exit', () => console.log(line));
  }
}
