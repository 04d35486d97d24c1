// The console of a cluster with TLS and tokens.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { cells, pageTest, run, screenshot, setting } from './browser.js';

/** @import { Page } from 'playwright-core' */

const url = setting('CONSOLE_SECURED_URL');
const adminToken = setting('CONSOLE_ADMIN_TOKEN');
const queryToken = setting('CONSOLE_QUERY_TOKEN');

/** @param {Page} page @param {string} token */
async function signIn(page, token) {
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
}

/** @param {Page} page */
const stored = (page) => page.evaluate(() => JSON.stringify({ ...sessionStorage }));

pageTest('a token is asked for, outlives a reload, and is forgotten with all else on signing out', async (page) => {
  /** @type {string[]} */
  const addresses = [];
  page.on('request', (request) => addresses.push(request.url()));
  await page.goto(`${url}/#/taskmanagers`);
  await page.locator('#token:focus').waitFor();
  await screenshot(page, 'sign-in');
  await signIn(page, `ada admin ${adminToken}`);
  await page.getByText('Enter the token alone').waitFor();
  await signIn(page, 'not-a-token-of-this-cluster');
  await page.getByText('does not accept this token').waitFor();
  assert.doesNotMatch(await stored(page), /not-a-token/);
  await screenshot(page, 'sign-in-refused');

  await signIn(page, ` ${adminToken} `);
  await page.getByRole('heading', { name: 'TaskManagers' }).waitFor();
  assert.deepEqual(await page.locator('#caller > *').allTextContents(), ['ada', 'admin', 'Sign out']);
  await page.getByRole('link', { name: 'Query' }).click();
  await page.reload();
  await run(page, "CREATE VIEW answer AS SELECT 42 AS n; SET 'parallelism.default' = '2'; SELECT n FROM answer");
  assert.deepEqual(await cells(page), ['42']);
  assert.deepEqual(await page.context().cookies(), []);
  assert.equal(await page.evaluate(() => localStorage.length), 0);
  assert.ok(!(await page.content()).includes(adminToken) && !addresses.join().includes(adminToken));

  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.locator('#token:focus').waitFor();
  assert.doesNotMatch(await stored(page), new RegExp(`${adminToken}|answer|parallelism`));
  assert.equal(await page.locator('.result').count(), 0);
}, /401/);

pageTest('the query role is told what it cannot do, and is signed out when its token is withdrawn', async (page) => {
  const answer = await fetch(`${url}/v1/query`, {
    method: 'POST', headers: { Authorization: `Bearer ${adminToken}`, 'Content-Type': 'application/json' }, body: '{"sql": "SELECT MAX(id) FROM sales"}',
  });
  const { jobId } = await answer.json();
  await page.goto(url);
  await signIn(page, queryToken);
  await page.getByText('Only an admin can write').waitFor();
  await page.locator('.tables summary', { hasText: 'sales' }).waitFor();
  await run(page, 'SELECT MIN(id) FROM sales; DROP TABLE sales');
  assert.deepEqual(await page.locator('.outcome').allTextContents(), ['1 row', 'Not completed']);
  assert.match(await page.locator('.result .error').innerText(), /admin/);
  await screenshot(page, 'query-role');
  await page.getByRole('link', { name: 'View job' }).click();
  await page.locator('.badge.finished').waitFor();

  await page.goto(`${url}/#/jobs`);
  await page.getByRole('heading', { name: 'Your jobs' }).waitFor();
  assert.deepEqual(await page.locator('.jobs .name').allTextContents(), ['SELECT MIN(id) FROM sales']);
  await page.setViewportSize({ width: 375, height: 800 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
  await screenshot(page, 'narrow-query-role');
  await page.goto(`${url}/#/jobs/${jobId}`);
  await page.getByText('Not your job').waitFor();
  await page.goto(`${url}/#/taskmanagers`);
  await page.getByRole('heading', { name: 'TaskManagers' }).waitFor();
  await page.goto(`${url}/#/bundles`);
  await page.getByText('Only an admin can add one').waitFor();

  const file = setting('CONSOLE_TOKENS_FILE');
  writeFileSync(file, readFileSync(file, 'utf8').replace(queryToken, `${queryToken}-renewed`));
  await page.getByText('no longer accepts your token').waitFor();
  await signIn(page, `${queryToken}-renewed`);
  await page.getByText('Only an admin can add one').waitFor();
}, /40[13]/);
