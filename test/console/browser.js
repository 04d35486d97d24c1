// Gives each test a fresh page, and fails it on a console error, a dialog, injected markup or a request to another origin.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { chromium } from 'playwright-core';

/** @import { Page } from 'playwright-core' */

/** @param {string} name of a variable that console_test.go sets */
export const setting = (name) => process.env[name] ?? assert.fail(`${name} is not set: run .ci/test-console`);

export const url = setting('CONSOLE_URL');

/** Markup that leaves an element behind if anything parses it. */
export const markup = '<b data-injected>x</b>&amp;';

export const browser = await chromium.launch({
  executablePath: setting('PATH').split(delimiter).map((dir) => join(dir, 'chromium')).find(existsSync) ?? assert.fail('chromium is not on the path'),
  args: ['--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync'],
});
after(() => browser.close());

/**
 * @param {string} name
 * @param {(page: Page) => Promise<void>} steps
 * @param {RegExp} [refusals] the failed requests that the test causes, each of which Chromium logs
 */
export function pageTest(name, steps, refusals) {
  test(name, async () => {
    // Chromium cannot be told of the tests' authority.
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 }, ignoreHTTPSErrors: true });
    page.setDefaultTimeout(30_000);
    /** @type {string[]} */
    const faults = [];
    page.on('pageerror', (error) => faults.push(String(error.stack)));
    page.on('dialog', (dialog) => {
      faults.push(dialog.message());
      dialog.dismiss();
    });
    page.on('console', (message) => {
      const text = `${message.text()} ${message.location().url}`;
      // The editor may ask for a statement's progress before its job exists.
      const expected = text.startsWith('Failed to load resource') && (refusals?.test(text) || /404.*\/progress$/.test(text));
      if (message.type() === 'error' && !expected) faults.push(text);
    });
    page.on('request', (request) => {
      const { origin } = new URL(request.url());
      if (!request.isNavigationRequest() && origin !== new URL(page.url()).origin) faults.push(`a request to ${origin}`);
    });
    try {
      await page.goto(url);
      await steps(page);
      assert.equal(await page.locator('[data-injected]').count(), 0);
    } finally {
      await page.close();
      assert.deepEqual(faults, []);
    }
  });
}

/** Types a script and presses Ctrl-Enter. @param {Page} page @param {string} script */
export async function start(page, script) {
  await page.getByLabel('SQL').fill(script);
  await page.keyboard.press('Control+Enter');
}

/** @param {Page} page */
export const finish = (page) => page.locator('button.primary[aria-disabled=false]').waitFor();

/** @param {Page} page @param {string} script */
export async function run(page, script) {
  await start(page, script);
  await finish(page);
}

/** The cells of the last result. @param {Page} page */
export const cells = (page) => page.locator('.result').last().locator('td').allTextContents();

/** Saves a picture of the page if CONSOLE_SCREENSHOTS names a directory. @param {Page} page @param {string} name */
export async function screenshot(page, name) {
  const dir = process.env.CONSOLE_SCREENSHOTS;
  if (dir) await page.screenshot({ path: join(dir, `${name}.png`) });
}
