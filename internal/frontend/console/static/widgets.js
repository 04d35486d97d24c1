// The pieces that several views share.

import { cancelJob, explain, hasStatus } from './api.js';
import { h } from './dom.js';

/** @import { Child } from './dom.js' */

/** @param {string} state of a job */
export const hasEnded = (state) => ['FINISHED', 'FAILED', 'CANCELED', 'SUSPENDED'].includes(state);

/** @param {string} state of a job */
export const badge = (state) => h('span', { class: `badge ${hasEnded(state) ? state.toLowerCase() : 'running'}` }, state);

/** @param {string} id @param {string} state */
export function cancelButton(id, state) {
  const cancel = () => cancelJob(id).catch((error) => {
    // After 409 the next refresh shows how the job ended.
    if (!hasStatus(error, 409)) alert(`The job was not cancelled: ${explain(error)}`);
  });
  return !hasEnded(state) && h('button', { class: 'danger', onclick: cancel, disabled: state === 'CANCELLING' }, 'Cancel');
}

/**
 * @param {string} label names the table for a screen reader
 * @param {(string | HTMLTableCellElement)[]} headings
 * @param {HTMLTableRowElement[]} rows
 */
export function table(label, headings, rows) {
  const head = h('tr', {}, headings.map((heading) => (typeof heading === 'string' ? h('th', {}, heading) : heading)));
  return h('div', { class: 'scroll', tabindex: 0, role: 'region', 'aria-label': label, 'data-key': label },
    h('table', {}, h('thead', {}, head), h('tbody', {}, rows)));
}

/** @param {string} text */
export const numberHeading = (text) => h('th', { class: 'number' }, text);

/** @param {string} text */
export const numberCell = (text) => h('td', { class: 'number' }, text);

/** @param {string} title @param {...(Child | Child[])} content */
export function card(title, ...content) {
  return h('section', { class: 'card', 'data-key': title }, h('h2', {}, title), ...content);
}

/** What a view shows in place of an empty list. @param {string} title @param {Child[]} advice @param {string} [example] */
export function empty(title, advice, example) {
  return h('div', { class: 'card empty', 'data-key': 'empty' }, h('h2', {}, title), h('p', {}, advice), example && h('pre', {}, example));
}

/** @param {[string, string][]} entries labels with their values */
export function figures(entries) {
  return h('dl', { class: 'card figures' }, entries.map(([label, value]) => h('div', {}, h('dt', {}, label), h('dd', {}, value))));
}
