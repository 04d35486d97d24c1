// Shows the view that the address names, and keeps it current.

import { call, explain, hasStatus } from './api.js';
import { bundlesView } from './bundles.js';
import { caller, describeCaller, identify, mountSignIn } from './caller.js';
import { byId, h, update } from './dom.js';
import { counted } from './format.js';
import { jobView } from './job.js';
import { jobsView } from './jobs.js';
import { mountQuery } from './query.js';
import { taskManagersView } from './taskmanagers.js';
import { empty } from './widgets.js';

/** @import { Child } from './dom.js' */
/** @typedef {Record<'taskmanagers' | 'slots-total' | 'slots-available' | `jobs-${'running' | 'queued' | 'finished' | 'failed' | 'cancelled'}`, number>} Overview */

const refreshMs = 1500;
const view = byId('view');
const refreshTables = mountQuery(byId('query'));
const signIn = byId('sign-in');
const prepareSignIn = mountSignIn(signIn, () => {
  signIn.hidden = true;
  navigate();
});

/** Counts the refreshes, so that an answer for an earlier one is dropped. */
let turn = 0;
let timer = 0;
let reachable = false;

function address() {
  const [path = '', search] = location.hash.replace(/^#\/?/, '').split('?');
  const [section, id] = path.split('/');
  return { section: section || 'query', id, options: new URLSearchParams(search) };
}

/** @param {Overview} overview @returns {Promise<Child[]>} */
async function render(overview) {
  const { section, id, options } = address();
  switch (section) {
    case 'query': return [];
    case 'jobs': return id ? jobView(id) : jobsView(overview, options);
    case 'taskmanagers': return taskManagersView();
    case 'bundles': return bundlesView();
    default: return [empty('No such page', ['Choose a view above.'])];
  }
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++turn;
  if (!signIn.hidden) return;
  try {
    await identify();
    update(byId('caller'), describeCaller());
    /** @type {Overview} */
    const overview = await call('overview');
    const content = await render(overview);
    if (mine !== turn) return;
    update(view, content);
    update(byId('cluster'), [
      `${counted(overview.taskmanagers, 'TaskManager')} · ${overview['slots-available']} of ${counted(overview['slots-total'], 'slot')} free`,
    ]);
    update(byId('banner'), [!overview.taskmanagers && h('p', { class: 'notice' }, 'No TaskManager is registered, so no job can run.')]);
    if (!reachable) refreshTables();
    reachable = true;
  } catch (error) {
    if (mine !== turn) return;
    reachable = false;
    if (hasStatus(error, 401)) return askForToken();
    update(byId('cluster'), ['Not connected']);
    update(byId('banner'), [h('p', { class: 'error' }, `The cluster is unreachable: ${explain(error)}. What you see may be out of date. Trying again…`)]);
  }
  if (!document.hidden) timer = window.setTimeout(refresh, refreshMs);
}

function askForToken() {
  signIn.hidden = false;
  byId('query').hidden = true;
  for (const id of ['view', 'cluster', 'caller', 'banner']) byId(id).replaceChildren();
  prepareSignIn();
}

function navigate() {
  const { section } = address();
  document.title = 'Flott';
  for (const link of document.querySelectorAll('.top nav a')) {
    const current = link.getAttribute('href') === `#/${section}`;
    link.ariaCurrent = current ? 'page' : null;
    if (current) document.title = `${link.textContent} · Flott`;
  }
  byId('query').hidden = section !== 'query' || !signIn.hidden;
  if (section === 'query' && caller) refreshTables();
  // The link that had the focus is about to go.
  if (signIn.hidden && document.activeElement?.closest('main')) view.focus({ preventScroll: true });
  view.replaceChildren();
  refresh();
}

addEventListener('hashchange', navigate);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
navigate();
