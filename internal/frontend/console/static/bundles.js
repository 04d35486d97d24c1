// The shared bundles and their functions.

import { call } from './api.js';
import { isReader } from './caller.js';
import { h } from './dom.js';
import { bytes, time } from './format.js';
import { quoteName, quoteString } from './sql.js';
import { card, empty, table } from './widgets.js';

/**
 * @typedef {{name: string, kind: string, parameters: {type: string}[] | null, result?: string, columns?: {name: string, type: string}[]}} UserFunction
 * @typedef {{name: string, hash: string, size: number, added: string, manifest: {functions: UserFunction[]}}} Bundle
 */

export async function bundlesView() {
  /** @type {{jars: Bundle[]}} */
  const { jars } = await call('shared-jars');
  return [
    h('div', { class: 'title' }, h('h1', {}, 'Shared bundles')),
    ...jars.map(describe),
    !jars.length && advice(),
  ];
}

function advice() {
  if (isReader()) return empty('No shared bundles', ['A bundle holds user functions. Only an admin can add one.']);
  const address = location.protocol === 'https:' ? location.origin : location.host;
  return empty('No shared bundles', ['A bundle holds user functions. Build one and add it, and every query can use it:'],
    `client bundle build ./examples/udf -o example.bundle\nclient bundle add -m ${address} example.bundle`);
}

/** @param {Bundle} bundle */
function describe(bundle) {
  const create = isReader() ? 'CREATE TEMPORARY FUNCTION' : 'CREATE FUNCTION';
  return card(bundle.name,
    h('p', { class: 'caption muted' }, `${bytes(bundle.size)} · added ${time(bundle.added)} · SHA-256 `, h('code', {}, bundle.hash)),
    table('Functions', ['Function', 'Kind', 'Returns', 'To use it'], bundle.manifest.functions.map((f) => h('tr', {},
      h('td', {}, h('code', {}, `${f.name}(${(f.parameters ?? []).map((parameter) => parameter.type).join(', ')})`)),
      h('td', {}, f.kind),
      h('td', {}, h('code', {}, f.result ?? `TABLE(${(f.columns ?? []).map((column) => `${column.name} ${column.type}`).join(', ')})`)),
      h('td', {}, h('code', { class: 'muted' }, `${create} ${quoteName(f.name)} AS ${quoteString(f.name)} USING JAR ${quoteString(bundle.name)}`))))));
}
