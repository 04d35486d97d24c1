// Shows what became of one statement.

import { h } from './dom.js';
import { counted, duration } from './format.js';
import { locate, tokens } from './sql.js';
import { table } from './widgets.js';

/** @import { Result } from './session.js' */
/** @import { Piece } from './sql.js' */

const numeric = /^(TINYINT|SMALLINT|INT|BIGINT|FLOAT|DOUBLE|DECIMAL)\b/;
const excerptReach = 60;

/**
 * @param {Result} result
 * @param {Piece} statement
 * @param {string} script that holds the statement
 * @param {(offset: number) => void} goTo moves the editor's cursor
 */
export function showResult(result, statement, script, goTo) {
  const { rows, error, truncated, jobId } = result;
  const isText = /^(EXPLAIN|SHOW\s+CREATE)\b/i.test(statement.text) && result.columns.length === 1;
  const isOk = !jobId && rows.length === 1 && result.columns.length === 1 && result.columns[0].name === 'result' && rows[0][0] === 'OK';
  const outcome = error ? 'Not completed' : truncated ? `First ${counted(rows.length, 'row')}` : isText || isOk ? 'OK' : counted(rows.length, 'row');
  const hasBody = !isOk && (!error || rows.length > 0);
  return h('section', { class: 'card result' },
    h('header', {}, h('code', { title: statement.text }, statement.text),
      h('span', { class: error ? 'outcome bad' : 'outcome' }, outcome), h('span', { class: 'muted' }, duration(result.elapsedMs)),
      jobId && h('a', { href: `#/jobs/${jobId}` }, 'View job')),
    error && showError(error, statement, script, goTo),
    error && rows.length > 0 && h('p', { class: 'notice' }, `This result is incomplete: only ${counted(rows.length, 'row')} came before the failure.`),
    truncated && h('p', { class: 'notice' },
      `The result has more than the ${counted(rows.length, 'row')} shown. The rest was not read, and the job was cancelled if it was still running.`),
    hasBody && (isText ? h('pre', { class: 'scroll plan', tabindex: 0 }, rows.join('\n')) : grid(result)));
}

/** @param {string} error @param {Piece} statement @param {string} script @param {(offset: number) => void} goTo */
function showError(error, statement, script, goTo) {
  const place = locate(error, statement, script);
  if (!place) return h('div', { class: 'error', role: 'alert' }, error);
  const culprit = tokens(place.after).next().value?.text ?? '';
  return h('div', { class: 'error', role: 'alert' }, place.message,
    h('pre', {}, place.before.slice(-excerptReach), h('mark', {}, culprit || ' '), place.after.slice(culprit.length, excerptReach)),
    h('button', { onclick: () => goTo(place.offset) }, `Go to line ${place.line}`));
}

/** @param {Result} result */
function grid({ columns, rows }) {
  const classes = columns.map((column) => numeric.test(column.type) && 'number');
  return table('Rows',
    columns.map((column, i) => h('th', { class: classes[i] }, column.name, h('small', {}, column.type))),
    rows.map((row) => h('tr', {}, row.map((cell, i) => h('td', { class: classes[i] }, cell ?? h('span', { class: 'null' }, 'NULL'))))));
}
