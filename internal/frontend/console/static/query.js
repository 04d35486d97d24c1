// The query view: runs the editor's statements in turn, until one fails.

import { call, cancelJob, hasStatus } from './api.js';
import { h, update } from './dom.js';
import { Editor } from './editor.js';
import { counted, duration } from './format.js';
import { showResult } from './result.js';
import { execute, session, setSession } from './session.js';
import { split } from './sql.js';
import { tableList } from './tables.js';
import { empty } from './widgets.js';

const progressMs = 300;

const newJobId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, '0')).join('');

/**
 * The view stays in the page while others are shown, so a statement goes on and its result is kept.
 * @param {HTMLElement} root
 * @returns {() => void} which refreshes the list of tables
 */
export function mountQuery(root) {
  const editor = new Editor(run);
  const tables = tableList((statement) => editor.append(statement));
  const toolbar = h('div', { class: 'toolbar' });
  const announcement = h('p', { class: 'muted', role: 'status' });
  const results = h('div', { class: 'results' },
    empty('Results appear here', ['Write statements, separated by semicolons, and press Ctrl-Enter. If text is selected, only that is run.']));
  /** The statement that is running. @type {{jobId: string, request: AbortController, began: number, progress?: number} | undefined} */
  let current;
  let cancelled = false;

  async function run() {
    if (current) return;
    const { text: script, chosen } = editor;
    const statements = split(chosen.text).map(({ text, offset }) => ({ text, offset: offset + chosen.offset }));
    results.replaceChildren();
    announcement.textContent = '';
    cancelled = false;
    let ran = 0;
    let failed = false;
    while (ran < statements.length && !failed && !cancelled) {
      const statement = statements[ran++];
      const result = await runOne(statement.text);
      results.append(showResult(result, statement, script, (offset) => editor.moveTo(offset)));
      failed = result.error !== undefined;
    }
    if (failed) results.lastElementChild?.querySelector('.error')?.scrollIntoView({ block: 'nearest' });
    const left = statements.length - ran;
    if (left) announcement.textContent = `Stopped, with ${counted(left, 'statement')} not run.`;
    else if (!failed) announcement.textContent = ran ? `Ran ${counted(ran, 'statement')}.` : 'There is no statement to run.';
    drawToolbar();
    tables.refresh();
  }

  /** @param {string} sql */
  async function runOne(sql) {
    // The id is chosen here because the answer, which would tell it, comes only with the first rows.
    current = { jobId: newJobId(), request: new AbortController(), began: performance.now() };
    drawToolbar();
    watch(current);
    const result = await execute(sql, { jobId: current.jobId, signal: current.request.signal });
    current = undefined;
    return result;
  }

  /** @param {NonNullable<typeof current>} statement */
  async function watch(statement) {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, progressMs));
      if (current !== statement) return;
      // There is no job while the statement is being planned.
      /** @type {{progress?: number}} */
      const status = await call(`jobs/${statement.jobId}/progress`).catch(() => ({}));
      statement.progress = status.progress;
      drawToolbar();
    }
  }

  async function cancel() {
    if (!current) return;
    const { jobId, request } = current;
    cancelled = true;
    // A job that exists ends the request itself, with the truth about its outcome.
    await cancelJob(jobId).catch((error) => hasStatus(error, 409) || request.abort());
  }

  function reset() {
    setSession(undefined);
    drawToolbar();
    tables.refresh();
  }

  function drawToolbar() {
    const settings = Object.entries(session?.config ?? {}).map(([key, value]) => `${key} = ${value}`);
    update(toolbar, [
      h('button', { class: 'primary', onclick: run, 'aria-disabled': String(!!current), 'aria-keyshortcuts': 'Control+Enter' }, 'Run'),
      h('button', { class: 'danger', onclick: cancel, disabled: !current }, 'Cancel'),
      current && h('progress', { value: current.progress, 'aria-label': 'Progress' }),
      h('span', { class: 'muted' }, current ? duration(performance.now() - current.began) : 'Ctrl-Enter runs'),
      current?.progress !== undefined && h('a', { href: `#/jobs/${current.jobId}` }, 'View job'),
      h('span', { class: 'muted session', title: settings.join('\n') }, settings.join(', ')),
      session && h('button', { onclick: reset, disabled: !!current, title: 'Forget USE, SET and temporary objects' }, 'Reset session'),
    ]);
  }

  drawToolbar();
  root.append(h('div', { class: 'work' }, h('div', { class: 'card' }, editor.element, toolbar), results, announcement), tables.element);
  return tables.refresh;
}
