// One job: its figures, error, phases, graph, operators and checkpoints.

import { call, explain, hasStatus } from './api.js';
import { h } from './dom.js';
import { bytes, count, counted, duration } from './format.js';
import { drawGraph } from './graph.js';
import { highlight } from './highlight.js';
import { badge, cancelButton, card, empty, figures, hasEnded, numberCell, numberHeading, table } from './widgets.js';

/**
 * @typedef {{name: string, elapsedMs: number}} Phase
 * @typedef {{name: string, rows: number, bytes: number, busyMs: number, spilledBytes: number, filteredRows: number, sorters: string[]}} Operator
 * @typedef {{vertex: number, distribution: string, blocking: boolean}} Input
 * @typedef {{name: string, parallelism: number, inputs: Input[], operators: Operator[]}} Vertex
 * @typedef {{jobId: string, name: string, state: string, elapsedMs: number, taskManagers: number, peakMemoryBytes: number, exchangedBytes: number,
 *   spilledBytes: number, phases: Phase[], taskManagerPhases: {id: string, phases: Phase[]}[], vertices: Vertex[]}} Profile
 * @typedef {{recovery: string, restarts: number, stages: {vertex: number, checkpoint: number, runs: number}[]}} Checkpoints
 * @typedef {{exceptionHistory: {entries: {stacktrace: string}[]}}} Exceptions
 */

/** @param {string} id */
export async function jobView(id) {
  const path = `jobs/${encodeURIComponent(id)}`;
  try {
    /** @type {[Profile, {progress: number}, Checkpoints, Exceptions]} */
    const [profile, status, checkpoints, exceptions] = await Promise.all([
      call(`${path}/profile`), call(`${path}/progress`), call(`${path}/checkpoints`), call(`${path}/exceptions`),
    ]);
    return describe(profile, status.progress, checkpoints, exceptions);
  } catch (error) {
    if (hasStatus(error, 403)) {
      return [empty('Not your job', ['Only its owner and admins can see it. ', h('a', { href: '#/jobs' }, 'List yours'), '.'])];
    }
    if (!hasStatus(error, 400, 404)) throw error;
    return [empty('No such job', ['The JobManager remembers only the latest jobs. ', h('a', { href: '#/jobs' }, 'List them'), '.'], explain(error))];
  }
}

/** @param {Profile} job @param {number} progress @param {Checkpoints} checkpoints @param {Exceptions} exceptions */
function describe(job, progress, checkpoints, exceptions) {
  const ended = hasEnded(job.state);
  return [
    h('div', { class: 'title' }, h('h1', {}, 'Job'), h('code', { class: 'muted' }, job.jobId), badge(job.state),
      !ended && h('progress', { value: progress, 'aria-label': 'Progress' }), cancelButton(job.jobId, job.state)),
    ...exceptions.exceptionHistory.entries.map((entry) => h('pre', { class: 'error', 'data-key': 'error' }, entry.stacktrace)),
    h('div', { class: 'summary' },
      job.name && h('pre', { class: 'card statement', tabindex: 0 }, highlight(job.name)),
      figures([
        ['Elapsed', duration(job.elapsedMs)], ['TaskManagers', count(job.taskManagers)], ['Restarts', count(checkpoints.restarts)],
        ['Peak memory', bytes(job.peakMemoryBytes)], ['Exchanged', bytes(job.exchangedBytes)], ['Spilled', bytes(job.spilledBytes)],
      ])),
    job.phases.length > 0 && card('Phases', h('div', { class: 'padded' }, phaseBar(job.phases),
      job.taskManagerPhases.length > 0 && h('details', {}, h('summary', {}, 'The run phase on each TaskManager'),
        job.taskManagerPhases.map((host) => h('div', {}, h('h3', {}, host.id), phaseBar(host.phases)))))),
    job.vertices.length > 0 && card('Graph',
      h('label', { class: 'fit muted' }, h('input', { type: 'checkbox' }), 'Fit to width'),
      h('div', { class: 'scroll graph', tabindex: 0, role: 'region', 'aria-label': 'Graph' }, drawGraph(job.vertices)),
      h('p', { class: 'caption muted' }, ended
        ? 'Each operator shows the rows that it put out and its busy time, summed over the tasks. The shading compares those times.'
        : 'Rows and times appear when the job, or a stage of it, has ended.')),
    job.vertices.length > 0 && ended && card('Operators', operatorTable(job.vertices)),
    checkpoints.recovery === 'stages' && card('Checkpoints', checkpointTable(checkpoints)),
  ];
}

/** @param {Phase[]} phases */
function phaseBar(phases) {
  // A recoverable job passes through some phases once for each stage.
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const { name, elapsedMs } of phases) totals.set(name, (totals.get(name) ?? 0) + elapsedMs);
  return [
    h('div', { class: 'phases', 'aria-hidden': 'true' }, [...totals].map(([name, ms]) =>
      h('span', { 'data-phase': name, style: `flex-grow: ${Math.round(ms * 1000)}`, title: `${name}: ${duration(ms)}` }))),
    h('ul', { class: 'legend' }, [...totals].map(([name, ms]) => h('li', { 'data-phase': name }, `${name} `, h('span', { class: 'muted' }, duration(ms))))),
  ];
}

/** @param {Vertex[]} vertices */
function operatorTable(vertices) {
  const headings = ['Vertex', 'Operator', ...['Rows', 'Bytes', 'Busy', 'Spilled', 'Dropped by join filters'].map(numberHeading), 'Sorters'];
  return table('Operators', headings, vertices.flatMap((vertex, position) => vertex.operators.map((operator, step) =>
    h('tr', {}, h('td', {}, step === 0 && String(position)), h('td', {}, operator.name),
      [count(operator.rows), bytes(operator.bytes), duration(operator.busyMs)].map(numberCell),
      numberCell(operator.spilledBytes ? bytes(operator.spilledBytes) : ''),
      numberCell(operator.filteredRows ? count(operator.filteredRows) : ''),
      h('td', {}, operator.sorters.join(', '))))));
}

/** @param {Checkpoints} checkpoints */
function checkpointTable({ stages }) {
  return table('Checkpoints', ['Stage', 'Checkpoint', 'Deployed'], stages.map(({ vertex, checkpoint, runs }) =>
    h('tr', {}, h('td', {}, `Vertex ${vertex}`), h('td', {}, checkpoint ? `Number ${checkpoint}, complete` : 'None'), h('td', {}, counted(runs, 'time')))));
}
