import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';

const require = createRequire(import.meta.url);

const executablePath =
  process.env.CALLWARD_TEST_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);

/** Without Chromium these tests are reported as skipped. Where CALLWARD_TEST_CHROMIUM is set, they must run. */
export const describeInBrowser = executablePath ? describe : describe.skip;

export function startBrowser() {
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-sync'];
  return require('playwright-core').chromium.launch({ executablePath, args });
}

/** A new tab with its own storage. `page.faults` gathers uncaught errors and breaches of the content security policy. */
export async function openTab(browser, url, options = {}) {
  const page = await browser.newPage({ reducedMotion: 'reduce', ...options });
  page.setDefaultTimeout(20_000);
  page.faults = [];
  page.on('pageerror', ({ message }) => page.faults.push(message));
  page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && page.faults.push(line.text()));
  await page.goto(url);
  return page;
}

/** What axe finds wrong with the page as it is now. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(require('axe-core').source);
  await page.waitForFunction(() => document.getAnimations().length === 0);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
