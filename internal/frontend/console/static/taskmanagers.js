// The list of TaskManagers.

import { call } from './api.js';
import { h } from './dom.js';
import { bytes, count, time } from './format.js';
import { empty, numberCell, numberHeading, table } from './widgets.js';

/**
 * @typedef {{id: string, path: string, slotsNumber: number, freeSlots: number, timeSinceLastHeartbeat: number,
 *   hardware: {cpuCores: number, freeMemory: number, managedMemory: number}}} TaskManager
 */

export async function taskManagersView() {
  /** @type {{taskmanagers: TaskManager[]}} */
  const { taskmanagers } = await call('taskmanagers');
  const headings = ['ID', 'Data address', numberHeading('Cores'), 'Slots in use', 'Managed memory in use', 'Last heartbeat'];
  return [
    h('div', { class: 'title' }, h('h1', {}, 'TaskManagers')),
    taskmanagers.length
      ? h('div', { class: 'card' }, table('TaskManagers', headings, taskmanagers.map(row)))
      : empty('No TaskManager is registered', ['TaskManagers run the jobs. Start one, giving it the address of this JobManager:'],
        'taskmanager -D jobmanager.rpc.address=HOST -D jobmanager.rpc.port=PORT'),
  ];
}

/** @param {TaskManager} host */
function row(host) {
  const { cpuCores, freeMemory, managedMemory } = host.hardware;
  return h('tr', { 'data-key': host.id },
    h('td', {}, h('code', {}, host.id)), h('td', {}, h('code', {}, host.path)), numberCell(count(cpuCores)),
    usage(host.slotsNumber - host.freeSlots, host.slotsNumber, count),
    usage(managedMemory - freeMemory, managedMemory, bytes),
    // Despite its name, this is the time of the heartbeat.
    h('td', {}, time(host.timeSinceLastHeartbeat)));
}

/** @param {number} used @param {number} total @param {(n: number) => string} spell */
function usage(used, total, spell) {
  return h('td', {}, h('progress', { value: used, max: total, 'aria-hidden': 'true' }), ` ${spell(used)} of ${spell(total)}`);
}
