// The modules that need no browser.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { layOut } from '../../internal/frontend/console/static/layout.js';
import { ResultScanner } from '../../internal/frontend/console/static/scanner.js';
import { split } from '../../internal/frontend/console/static/sql.js';

const columns = [{ name: ',"rows":[', type: 'STRING' }];
const answer = `{"columns":${JSON.stringify(columns)},"rows":[["\\\\",1.50,null],["],\\"",{"a":[1,"]"]},"null"]],"stats":{"elapsedMs":1}}`;

test('an answer may arrive in any two parts, and the first alone is never complete', () => {
  for (let cut = 0; cut < answer.length; cut++) {
    const scanner = new ResultScanner(2, 100);
    scanner.push(answer.slice(0, cut));
    assert.equal(scanner.envelope().stats, undefined);
    scanner.push(answer.slice(cut));
    assert.deepEqual(scanner.rows, [['\\', '1.50', null], ['],"', '{"a":[1,"]"]}', 'null']]);
    assert.deepEqual([scanner.envelope().columns, scanner.envelope().stats, scanner.truncated], [columns, { elapsedMs: 1 }, false]);
  }
});

test('either limit keeps only whole rows', () => {
  for (const scanner of [new ResultScanner(1, 100), new ResultScanner(100, 20)]) {
    scanner.push(answer);
    assert.deepEqual([scanner.rows.length, scanner.truncated, scanner.envelope().columns], [1, true, columns]);
  }
});

test('a script is split only at semicolons outside quotes and comments', () => {
  const statements = ["SELECT 'a;''b', \"c;\", `d;`", "SELECT E'\\';''\\';', date'\\'", 'SELECT /*+ H */ 1 /* ; */ + -- ;\n2', "SELECT 'open;"];
  assert.deepEqual(split(`/* ; */ ${statements.join(' -- ;\n;;')}`).map((piece) => piece.text), statements);
  assert.deepEqual(split(' ; -- nothing'), []);
});

test('an edge that skips a column passes beside its vertices', () => {
  const { boxes, routes } = layOut([50, 50, 50], [{ from: 0, to: 1 }, { from: 0, to: 2 }, { from: 1, to: 2 }]);
  assert.deepEqual(boxes.map((box) => box.column), [0, 1, 2]);
  const [gap] = routes[1].through;
  assert.ok(gap.top < boxes[1].top || gap.top > boxes[1].top + boxes[1].height);
});
