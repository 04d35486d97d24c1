// What a page on another loopback port can do to the cluster without tokens: nothing.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, test } from 'node:test';
import { browser, setting, url } from './browser.js';

const other = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<!doctype html><title>Other</title><body>'));
await once(other.listen(0, '127.0.0.1'), 'listening');
after(() => other.close().closeAllConnections());
const { port } = /** @type {import('node:net').AddressInfo} */ (other.address());

const target = `${url}/v1/query`;
const create = `CREATE TABLE planted (n INT) WITH ('path' = '${setting('CONSOLE_DIR')}/planted', 'format' = 'csv')`;
const body = JSON.stringify({ sql: create });

/** Runs a statement as a program would. @param {string} text the request's JSON */
async function post(text) {
  const answer = await fetch(target, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: text });
  assert.equal(answer.status, 200);
  return (await answer.json()).rows;
}

const planted = () => post(JSON.stringify({ sql: "SHOW TABLES LIKE 'planted'" }));

// To a browser the first is the cluster's own site, and the second is not.
for (const host of ['127.0.0.1', 'localhost']) {
  test(`a page at ${host} on another port can neither create a table nor frame the console`, async (t) => {
    const page = await browser.newPage();
    t.after(() => page.close());
    const open = () => page.goto(`http://${host}:${port}/`);

    /** Proves that the request arrived, and that the cluster was the one to refuse it. @param {string} name @param {() => Promise<unknown>} send */
    async function refused(name, send) {
      await open();
      const [answer] = await Promise.all([page.waitForResponse(target), send()]);
      assert.equal(answer.status(), 403, name);
    }

    /** @type {ReferrerPolicy[]} The second hides the page's origin. */
    const policies = ['origin', 'no-referrer'];
    for (const referrerPolicy of policies) {
      for (const type of ['text/plain', 'application/x-www-form-urlencoded', '']) {
        await refused(`fetch of type "${type}"`, () => page.evaluate(async (given) => {
          const content = new Blob([given.body], { type: given.type });
          await fetch(given.target, { method: 'POST', mode: 'no-cors', referrerPolicy: given.referrerPolicy, body: content });
        }, { target, body, type, referrerPolicy }));
      }
    }
    for (const enctype of ['text/plain', 'multipart/form-data']) {
      await refused(`form of type ${enctype}`, () => page.evaluate((given) => {
        // A plain-text form sends NAME=VALUE, and the statement has an equals sign of its own.
        const at = given.body.indexOf('=');
        const form = Object.assign(document.createElement('form'), { method: 'POST', action: given.target, enctype: given.enctype });
        form.append(Object.assign(document.createElement('input'), { name: given.body.slice(0, at), value: given.body.slice(at + 1) }));
        document.body.appendChild(form).submit();
      }, { target, body, enctype }));
      await page.waitForURL(target);
    }
    await open();
    await assert.rejects(page.evaluate((given) =>
      fetch(given.target, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: given.body }), { target, body }), /Failed to fetch/);
    assert.deepEqual(await planted(), []);

    await page.evaluate((src) => new Promise((onload) => {
      document.body.append(Object.assign(document.createElement('iframe'), { src, onload: () => onload(null) }));
    }), url);
    assert.match(await page.frames()[1].evaluate(() => location.href), /^chrome-error:/);

    // A link to the console still works.
    await page.evaluate((href) => location.assign(href), url);
    await page.locator('.tables summary', { hasText: 'sales' }).waitFor();
  });
}

test('the same request from a program creates the table', async () => {
  await post(body);
  assert.deepEqual(await planted(), [['planted']]);
  await post(JSON.stringify({ sql: 'DROP TABLE planted' }));
});
