// The tables of the session's database, with the columns of those that are unfolded.

import { isReader } from './caller.js';
import { h, update } from './dom.js';
import { execute } from './session.js';
import { quoteName } from './sql.js';

/** @import { Result } from './session.js' */

const example = "CREATE TABLE t WITH ('connector' = 'filesystem', 'path' = '/data/t.parquet', 'format' = 'parquet')";

/** @param {(statement: string) => void} offer puts a statement into the editor */
export function tableList(offer) {
  const element = h('aside', { class: 'card tables', 'aria-label': 'Tables' });
  /** The description of each unfolded table, once it has come. @type {Map<string, Result | undefined>} */
  const unfolded = new Map();
  /** @type {Result | undefined} */
  let listing;
  let database = '';
  let turn = 0;

  async function refresh() {
    const mine = ++turn;
    const [current, tables] = await Promise.all([execute('SHOW CURRENT DATABASE'), execute('SHOW TABLES')]);
    if (mine !== turn) return;
    database = current.rows[0]?.[0] ?? '';
    listing = tables;
    for (const name of unfolded.keys()) {
      if (tables.rows.some((row) => row[0] === name)) describe(name);
      else unfolded.delete(name);
    }
    draw();
  }

  /** @param {string} name */
  async function describe(name) {
    const mine = turn;
    const description = await execute(`DESCRIBE ${quoteName(name)}`);
    if (mine === turn && unfolded.has(name)) unfolded.set(name, description);
    draw();
  }

  /** @param {string} name */
  function entry(name) {
    const description = unfolded.get(name);
    const toggle = () => {
      if (unfolded.delete(name)) return;
      unfolded.set(name, undefined);
      describe(name);
    };
    return h('details', { 'data-key': name, ontoggle: toggle }, h('summary', {}, name),
      description?.error && h('p', { class: 'error' }, description.error),
      h('ul', {}, description?.rows.map(([column, type]) => h('li', {}, h('span', {}, column), h('small', { class: 'muted' }, type)))),
      h('button', { onclick: () => offer(`SELECT * FROM ${quoteName(name)} LIMIT 100`) }, 'Select rows'));
  }

  function draw() {
    if (!listing) return;
    update(element, [
      h('h2', {}, 'Tables ', h('small', { class: 'muted' }, database)),
      ...listing.rows.map(([name]) => entry(name ?? '')),
      listing.truncated && h('p', { class: 'notice' }, "There are more. SHOW TABLES LIKE 'pattern' finds them."),
      listing.error
        ? h('p', { class: 'error' }, listing.error)
        : !listing.rows.length && h('div', { class: 'padded' },
          h('p', { class: 'muted' }, 'No tables yet. A table names Parquet, CSV or JSON files that the cluster can read.'),
          !isReader() && h('button', { onclick: () => offer(example) }, 'Write a CREATE TABLE')),
      isReader() && h('p', { class: 'role muted' }, 'Your role can read tables and declare temporary ones. Only an admin can write, or change the catalog.'),
    ]);
  }

  return { element, refresh };
}
