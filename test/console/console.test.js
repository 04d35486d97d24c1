// The console as its user sees it. The tests share one cluster, and run in order.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { cells, finish, markup, pageTest, run, screenshot, setting, start, url } from './browser.js';

const busy = 'SELECT MAX(a.id * b.id % 1000003 + c.id) FROM sales a, sales b, products c';

pageTest('empty views say what to do, and the keyboard reaches them', async (page) => {
  await page.getByText('Results appear here').waitFor();
  for (let i = 0; i < 3; i++) await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByText('No jobs yet').waitFor();
  await page.goto(`${url}/#/bundles`);
  await page.getByText('client bundle add').waitFor();
  await screenshot(page, 'empty');
  await page.goto(`${url}/#/jobs/${'0'.repeat(32)}`);
  await page.getByText('No such job').waitFor();
}, /404/);

pageTest('values keep their digits, and NULL is not a string', async (page) => {
  await run(page, `SELECT 9007199254740993, CAST('12345678901234567890.123456789000' AS DECIMAL(38,12)), ARRAY[9007199254740993],
    CAST(NULL AS STRING), 'NULL', 'null', '', 'a;"],\\😀'`);
  assert.deepEqual(await cells(page),
    ['9007199254740993', '12345678901234567890.123456789000', '[9007199254740993]', 'NULL', 'NULL', 'null', '', 'a;"],\\😀']);
  assert.equal(await page.locator('td .null').count(), 1);
  assert.equal(await page.locator('td:nth-child(4) .null').count(), 1);
});

pageTest('a script runs in one session, which outlives a reload', async (page) => {
  await run(page, `CREATE TEMPORARY VIEW \`${markup}\` AS SELECT '${markup}' AS \`${markup}\`; -- ;\nSELECT * FROM \`${markup}\``);
  assert.deepEqual(await page.locator('.outcome').allTextContents(), ['OK', '1 row']);
  assert.deepEqual(await cells(page), [markup]);
  assert.ok((await page.locator('.result th').textContent())?.startsWith(markup));
  assert.equal(await page.locator('[data-injected]').count(), 0);

  await page.reload();
  const view = page.locator('.tables details', { hasText: markup });
  await view.locator('summary').click();
  await view.locator('li', { hasText: markup }).waitFor();
  await view.getByRole('button').click();
  await page.keyboard.press('Control+Enter');
  await finish(page);
  assert.deepEqual(await page.locator('.outcome').allTextContents(), ['1 row'], 'only the selection ran');
  await page.getByRole('button', { name: 'Reset session' }).click();
  await view.waitFor({ state: 'detached' });
});

pageTest('an error stops the script and shows its place', async (page) => {
  const script = `SELECT 1;\nSELECT 2; SELECT '😀', \`${markup}\` FROM sales;\nSELECT 3`;
  await run(page, script);
  assert.match(await page.locator('.result .error').innerText(), /^line 2, column 23: .*<b data-injected>/);
  assert.equal(await page.getByRole('status').textContent(), 'Stopped, with 1 statement not run.');
  await page.getByRole('button', { name: 'Go to line 2' }).click();
  assert.equal(await page.getByLabel('SQL').evaluate((input) => /** @type {HTMLTextAreaElement} */ (input).selectionStart), script.indexOf('`'));
  await screenshot(page, 'error');
}, /400/);

pageTest('a result is cut at the limit, and says so only then', async (page) => {
  await run(page, 'SELECT id FROM sales LIMIT 1000; SELECT a.id, b.region FROM sales a, sales b');
  assert.deepEqual(await page.locator('.outcome').allTextContents(), ['1,000 rows', 'First 1,000 rows']);
  assert.equal(await page.locator('.result .notice').count(), 1);
  assert.equal(await page.locator('.result tbody tr').count(), 2000);
  await page.getByRole('link', { name: 'View job' }).last().click();
  await page.locator('.badge.canceled').waitFor();
});

pageTest('a failure after the first rows does not look complete', async (page) => {
  const answered = page.waitForResponse((response) => 'flott-job-id' in response.headers());
  await start(page, `SELECT id, REPEAT(region, 500) FROM sales WHERE id < 900 UNION ALL SELECT *, '' FROM (${busy})`);
  await fetch(`${url}/v1/jobs/${(await answered).headers()['flott-job-id']}?mode=cancel`, { method: 'PATCH' });
  await finish(page);
  assert.equal(await page.locator('.outcome').textContent(), 'Not completed');
  assert.match(await page.locator('.result .error').innerText(), /cancel/);
  assert.match(await page.locator('.result .notice').innerText(), /incomplete: only \d+ rows/);
});

pageTest('a failed job shows its error', async (page) => {
  await run(page, `SELECT CAST('${markup}' || region AS INT) FROM sales`);
  await page.getByRole('link', { name: 'View job' }).click();
  await page.locator('#view .error', { hasText: markup }).waitFor();
  await page.locator('#view .statement', { hasText: markup }).waitFor();
  await screenshot(page, 'failed');
}, /400/);

pageTest('a running statement shows progress, and is cancelled from the editor or the list', async (page) => {
  await start(page, `${busy}; SELECT 1`);
  await page.locator('.toolbar progress[value]').waitFor();
  await page.getByRole('button', { name: 'Cancel' }).click();
  await finish(page);
  assert.deepEqual(await page.locator('.outcome').allTextContents(), ['Not completed']);
  assert.match(await page.locator('.result .error').innerText(), /cancel/);

  await start(page, busy);
  await page.getByRole('link', { name: 'Jobs' }).click();
  const cancel = page.locator('#view').getByRole('button', { name: 'Cancel' });
  await cancel.waitFor();
  await screenshot(page, 'jobs');
  const time = page.locator('.jobs tbody .number').first();
  await page.locator('.jobs .name').nth(1).selectText();
  const selected = await page.evaluate(() => String(getSelection()));
  await cancel.evaluate((button) => button.focus());
  await time.filter({ hasNotText: await time.innerText() }).waitFor();
  assert.ok(selected.includes(busy));
  assert.equal(await page.evaluate(() => String(getSelection())), selected, 'a refresh keeps the selection');
  await page.keyboard.press('Enter');
  await page.locator('.jobs tbody tr:first-child .badge.canceled').waitFor();
}, /409/);

pageTest('a job shows its graph and phases, also in the dark and at a narrow width', async (page) => {
  await run(page, `EXPLAIN ${setting('CONSOLE_QUERY')}`);
  assert.match(await page.locator('pre.plan').innerText(), /== Job Graph ==\n/);
  await run(page, `SET 'parallelism.default' = '4';\n\n${setting('CONSOLE_QUERY')}`);
  await page.locator('.tables summary', { hasText: 'sales' }).click();
  await page.getByText('sold_on', { exact: true }).last().waitFor();
  await screenshot(page, 'query');
  await page.getByRole('link', { name: 'View job' }).click();
  await page.locator('.badge.finished').waitFor();
  assert.match(await page.locator('.operator', { hasText: 'scan products' }).locator('text').allTextContents().then(String), /^scan products,15,[\d.]+ .?s$/);
  assert.ok((await page.locator('.edge text').allTextContents()).includes('broadcast'));
  assert.ok(await page.locator('.phases [data-phase=run]').first().isVisible());
  await screenshot(page, 'job');
  await page.emulateMedia({ colorScheme: 'dark' });
  await screenshot(page, 'job-dark');

  await page.setViewportSize({ width: 375, height: 800 });
  for (const [name, hash] of Object.entries({ job: new URL(page.url()).hash, jobs: '#/jobs', query: '#/query' })) {
    await page.goto(`${url}/${hash}`);
    await page.locator('table:visible').first().waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, name);
    await screenshot(page, `narrow-${name}`);
  }
});

pageTest('a large recoverable job has a readable graph, which keeps its place, and checkpoints', async (page) => {
  const joins = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) =>
    `JOIN (SELECT product_id, MAX(id) AS m FROM sales WHERE id > ${n} GROUP BY product_id) t${n} ON t${n}.product_id = p.id AND t${n}.m > p.id`);
  await run(page, `SET 'parallelism.default' = '2'; SET 'execution.checkpointing.dir' = '${setting('CONSOLE_DIR')}/checkpoints';
    SET 'short.cut.checkpoint.on.master' = 'false'; SET 'short.cut.checkpoint.on.slave' = 'false';
    SELECT category, COUNT(*) FROM products p ${joins.join(' ')} GROUP BY category ORDER BY 2`);
  await page.getByRole('link', { name: 'View job' }).click();
  await page.locator('.badge.finished').waitFor();
  const boxes = await page.locator('.vertex .box').evaluateAll((all) => all.map((box) => box.getBoundingClientRect().toJSON()));
  assert.ok(boxes.length >= 20, `${boxes.length} vertices`);
  boxes.forEach((a, i) => {
    assert.ok(a.width > 200);
    assert.ok(boxes.slice(i + 1).every((b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top), `vertex ${i} overlaps`);
  });
  assert.equal(await page.getByRole('region', { name: 'Checkpoints' }).getByText('complete').count(), boxes.length);

  const graph = page.locator('.graph');
  await graph.scrollIntoViewIfNeeded();
  await graph.evaluate((element) => element.scrollTo(150, 0));
  for (let i = 0; i < 2; i++) await page.waitForResponse(/profile$/);
  assert.equal(await graph.evaluate((element) => element.scrollLeft), 150);
  await screenshot(page, 'large');
});

pageTest('TaskManagers and bundles are listed', async (page) => {
  await page.goto(`${url}/#/taskmanagers`);
  await page.getByText('of 256 MiB').first().waitFor();
  assert.equal(await page.locator('#view tbody tr').count(), 2);
  await screenshot(page, 'taskmanagers');
  const name = '<b data-injected>.bundle';
  const added = await fetch(`${url}/v1/shared-jars/${encodeURIComponent(name)}`, { method: 'PUT', body: readFileSync(setting('CONSOLE_BUNDLE')) });
  assert.equal(added.status, 201);
  await page.goto(`${url}/#/bundles`);
  await page.getByRole('heading', { name }).waitFor();
  await screenshot(page, 'bundles');
  const declaration = await page.locator('tr', { hasText: 'add_one(INT)' }).locator('td').last().innerText();
  await page.goto(`${url}/#/query`);
  await run(page, `${declaration}; SELECT add_one(41)`);
  assert.deepEqual(await cells(page), ['42']);
});

pageTest('behind a proxy with a prefix, a broken answer and an outage are told', async (page) => {
  const proxy = createServer((incoming, outgoing) => {
    const { method, headers } = incoming;
    incoming.pipe(request(url + incoming.url?.slice('/flott'.length), { method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode ?? 502, answer.headers);
      // An answer with a job stops after its first few rows.
      if (answer.headers['flott-job-id']) answer.once('data', (part) => outgoing.write(part.subarray(0, 200), () => outgoing.socket?.end()));
      else answer.pipe(outgoing);
    }));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (proxy.address());
  const stop = () => proxy.close().closeAllConnections();
  try {
    await page.goto(`http://127.0.0.1:${port}/flott/`);
    await run(page, 'SELECT id FROM sales LIMIT 500');
    assert.equal(await page.locator('.outcome').textContent(), 'Not completed');
    assert.match(await page.locator('.result .error').innerText(), /broke off/);
    stop();
    await page.getByText('The cluster is unreachable').waitFor();
    await screenshot(page, 'unreachable');
    proxy.listen(port, '127.0.0.1');
    await page.getByText('The cluster is unreachable').waitFor({ state: 'detached' });
  } finally {
    stop();
  }
}, /net::ERR_/);
