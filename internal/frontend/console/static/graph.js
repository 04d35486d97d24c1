// Draws a job's graph: a box for each vertex, with a line for each of its operators.

import { svg } from './dom.js';
import { bytes, counted, duration, shortCount } from './format.js';
import { layOut } from './layout.js';

/** @import { Operator, Vertex } from './job.js' */

const boxWidth = 244;
const headHeight = 30;
const lineHeight = 24;
const footHeight = 6;
/** An edge runs straight under its label, and then bends. */
const labelWidth = 70;
const pitch = boxWidth + labelWidth + 40;
const portSpacing = 30;
const margin = 16;

/** @param {Vertex[]} vertices */
export function drawGraph(vertices) {
  const edges = vertices.flatMap((vertex, to) => vertex.inputs.map((input) => ({ ...input, from: input.vertex, to })));
  const heights = vertices.map((vertex, position) => Math.max(
    headHeight + vertex.operators.length * lineHeight + footHeight,
    edges.filter((edge) => edge.from === position).length * portSpacing,
    vertex.inputs.length * 12));
  const { boxes, routes, columns, height } = layOut(heights, edges);
  const longest = Math.max(...vertices.flatMap((vertex) => vertex.operators.map((operator) => operator.busyMs)));

  /**
   * Spreads the edges that meet one side of a vertex in the order of their other ends, so that they do not cross there.
   * @param {typeof routes[number]} route
   * @param {'from' | 'to'} end
   */
  const port = (route, end) => {
    /** @param {typeof route} r */
    const neighbour = (r) => (end === 'from' ? r.through[0] ?? boxes[r.to] : r.through.at(-1) ?? boxes[r.from]);
    const siblings = routes.filter((r) => r[end] === route[end]).sort((a, b) => neighbour(a).top - neighbour(b).top);
    const box = boxes[route[end]];
    return box.top + (box.height * (siblings.indexOf(route) + 0.5)) / siblings.length;
  };
  const drawnEdges = routes.map((route) =>
    drawEdge(route, boxes[route.from].column, [port(route, 'from'), ...route.through.map((gap) => gap.top), port(route, 'to')]));

  const width = (columns - 1) * pitch + boxWidth + 2 * margin;
  return svg('svg', {
    viewBox: `${-margin} ${-margin} ${width} ${height + 2 * margin}`, style: `--width: ${width}px`,
    role: 'img', 'aria-label': 'The vertices and edges of the job. The table of operators has the same figures.',
  }, drawnEdges, vertices.map((vertex, position) => drawVertex(vertex, position, boxes[position], longest)));
}

/** @param {import('./job.js').Input} edge @param {number} column where it starts @param {number[]} levels its height in each column */
function drawEdge(edge, column, levels) {
  const start = column * pitch + boxWidth;
  const end = (column + levels.length - 1) * pitch;
  const bends = levels.slice(1).map((y, i) => {
    const x = start + labelWidth + i * pitch;
    return `H${x} C${x + 18} ${levels[i]} ${x + 14} ${y} ${x + 33} ${y}`;
  });
  return svg('g', { class: edge.blocking ? 'edge blocking' : 'edge' },
    svg('path', { d: `M${start} ${levels[0]} ${bends.join(' ')}` }),
    svg('path', { class: 'arrow', d: `M${end} ${levels.at(-1)} l-8 -4 v8 z` }),
    svg('text', { x: start + 7, y: levels[0] - 5 }, edge.distribution.toLowerCase()),
    edge.blocking && svg('text', { x: start + 7, y: levels[0] + 12 }, 'blocking'));
}

/** @param {Vertex} vertex @param {number} position @param {import('./layout.js').Box} box @param {number} longest busy time in the job */
function drawVertex(vertex, position, box, longest) {
  const reported = vertex.operators.some((operator) => operator.busyMs > 0 || operator.rows > 0);
  return svg('g', { class: 'vertex', transform: `translate(${box.column * pitch} ${box.top})` },
    svg('title', {}, vertex.name),
    svg('rect', { class: 'box', width: boxWidth, height: box.height, rx: 7 }),
    svg('path', { class: 'rule', d: `M0 ${headHeight - 2} H${boxWidth}` }),
    svg('text', { x: 10, y: 19 }, svg('tspan', { class: 'heading' }, `Vertex ${position}`), svg('tspan', { class: 'faint', dx: 5 }, `×${vertex.parallelism}`)),
    figureColumns(19, 'faint', 'rows', 'time'),
    vertex.operators.map((operator, step) => svg('g', { class: 'operator', transform: `translate(0 ${headHeight + 2 + step * lineHeight})` },
      svg('title', {}, reported ? details(operator) : operator.name),
      svg('rect', { class: 'heat', x: 4, height: lineHeight - 2, rx: 3, width: longest && ((boxWidth - 8) * operator.busyMs) / longest }),
      svg('text', { x: 10, y: 15, class: operator.spilledBytes > 0 && 'spilled' }, clip(operator.name + (operator.spilledBytes ? ', spilled' : ''))),
      figureColumns(15, 'figure', reported ? shortCount(operator.rows) : '–', reported ? duration(operator.busyMs) : '–'))));
}

/** @param {number} y @param {string} kind @param {string} rows @param {string} time */
function figureColumns(y, kind, rows, time) {
  return [
    svg('text', { class: kind, x: boxWidth - 70, y, 'text-anchor': 'end' }, rows),
    svg('text', { class: kind, x: boxWidth - 10, y, 'text-anchor': 'end' }, time),
  ];
}

/** @param {Operator} operator */
function details(operator) {
  const spill = operator.spilledBytes ? `, ${bytes(operator.spilledBytes)} spilled` : '';
  return `${operator.name}: ${counted(operator.rows, 'row')}, ${bytes(operator.bytes)}, busy for ${duration(operator.busyMs)}${spill}`;
}

/** @param {string} name */
function clip(name) {
  const characters = [...name];
  return characters.length > 18 ? `${characters.slice(0, 17).join('')}…` : name;
}
