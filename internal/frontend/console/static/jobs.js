// The list of jobs.

import { call } from './api.js';
import { isReader } from './caller.js';
import { h } from './dom.js';
import { count, duration, time } from './format.js';
import { badge, cancelButton, empty, figures, hasEnded, numberCell, numberHeading, table } from './widgets.js';

/** @typedef {{jid: string, name: string, state: string, 'start-time': number, duration: number, tasks: {total: number}}} Job */

const pageJobs = 100;
const filters = { '': 'All', running: 'Running', finished: 'Finished', failed: 'Failed', canceled: 'Cancelled' };

/** @param {import('./app.js').Overview} overview @param {URLSearchParams} options */
export async function jobsView(overview, options) {
  /** @type {{jobs: Job[]}} */
  const { jobs } = await call('jobs/overview');
  const filter = options.get('state') ?? '';
  const limit = Number(options.get('limit')) || pageJobs;
  const running = jobs.filter((job) => !hasEnded(job.state));
  const ended = jobs.filter((job) => hasEnded(job.state));
  const matching = filter === 'running' ? running : filter ? ended.filter((job) => job.state.toLowerCase() === filter) : [...running, ...ended];
  const headings = ['State', 'Job', 'Submitted', numberHeading('Duration'), numberHeading('Tasks'), h('th', { 'aria-label': 'Actions' })];
  return [
    h('div', { class: 'title' }, h('h1', {}, isReader() ? 'Your jobs' : 'Jobs'),
      h('nav', { class: 'filters', 'aria-label': 'States' }, Object.entries(filters).map(([state, label]) =>
        h('a', { href: state ? `#/jobs?state=${state}` : '#/jobs', 'aria-current': state === filter && 'true' }, label)))),
    figures([
      ['Running', count(overview['jobs-running'] - overview['jobs-queued'])], ['Queued', count(overview['jobs-queued'])],
      ['Finished', count(overview['jobs-finished'])], ['Failed', count(overview['jobs-failed'])], ['Cancelled', count(overview['jobs-cancelled'])],
    ]),
    isReader() && h('p', { class: 'muted' }, "These figures are the whole cluster's. Only an admin sees the jobs of others."),
    matching.length
      ? h('div', { class: 'card jobs' }, table('Jobs', headings, matching.slice(0, limit).map(row)))
      : empty(jobs.length ? 'No job is in this state' : 'No jobs yet', [`A query ${isReader() ? 'with your token' : 'from any client'} appears here. `, h('a', { href: '#/query' }, 'Run one'), '.']),
    matching.length > limit && h('p', { class: 'muted' }, `These are ${count(limit)} of ${count(matching.length)}. `,
      h('a', { href: `#/jobs?${new URLSearchParams({ state: filter, limit: String(limit * 10) })}` }, 'Show more')),
  ];
}

/** @param {Job} job */
function row(job) {
  return h('tr', { 'data-key': job.jid },
    h('td', {}, badge(job.state)),
    h('td', { class: 'name' }, h('a', { href: `#/jobs/${job.jid}`, title: job.name }, job.name || job.jid)),
    h('td', {}, time(job['start-time'])),
    numberCell(job.duration < 1 ? '< 1 ms' : duration(job.duration)),
    numberCell(count(job.tasks.total)),
    h('td', { class: 'action' }, cancelButton(job.jid, job.state)));
}
