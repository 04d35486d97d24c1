// Places the boxes of an acyclic graph in columns, with its edges leading from left to right.

/**
 * A vertex, or the gap through which an edge passes a column. `next` are the boxes that it leads to.
 * @typedef {{column: number, top: number, height: number, next: Box[]}} Box
 */

const spacing = 20;

/**
 * @template {{from: number, to: number}} Edge
 * @param {number[]} heights of the vertices
 * @param {Edge[]} edges each to a later vertex
 * @returns {{boxes: Box[], routes: (Edge & {through: Box[]})[], columns: number, height: number}}
 */
export function layOut(heights, edges) {
  /** @type {Box[]} */
  const boxes = heights.map((height) => ({ column: 0, top: 0, height, next: [] }));
  // Each vertex goes as far right as it can, which keeps its edges short.
  for (const { from, to } of edges.toSorted((a, b) => b.to - a.to)) {
    boxes[from].column = Math.min(boxes[from].column, boxes[to].column - 1);
  }
  const columns = 1 - Math.min(...boxes.map((box) => box.column));
  for (const box of boxes) box.column += columns - 1;

  const routes = edges.map((edge) => {
    /** @type {Box[]} */
    const through = [];
    for (let column = boxes[edge.from].column + 1; column < boxes[edge.to].column; column++) through.push({ column, top: 0, height: 0, next: [] });
    [boxes[edge.from], ...through].forEach((box, i) => box.next.push(through[i] ?? boxes[edge.to]));
    return { ...edge, through };
  });

  const all = [...boxes, ...routes.flatMap((route) => route.through)];
  const stacks = Array.from({ length: columns }, (_, column) => all.filter((box) => box.column === column));
  const height = Math.max(...stacks.map(heightOf));
  for (const column of stacks.reverse()) stack(column, height);
  return { boxes, routes, columns, height };
}

/** @param {number[]} values */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {Box[]} boxes one above another */
const heightOf = (boxes) => sum(boxes.map((box) => box.height + spacing)) - spacing;

/**
 * Puts each box of a column level with those that it leads to. Boxes that would overlap form a run, which moves as one.
 * @param {Box[]} column
 * @param {number} room the height of the drawing
 */
function stack(column, room) {
  /** @param {Box} box */
  const level = (box) => (box.next.length ? sum(box.next.map((next) => next.top + next.height / 2)) / box.next.length : room / 2);
  /** @param {Box[]} boxes */
  const runOf = (boxes) => {
    const height = heightOf(boxes);
    const top = Math.round(sum(boxes.map(level)) / boxes.length - height / 2);
    return { boxes, height, top: Math.max(0, Math.min(top, room - height)) };
  };
  /** @type {ReturnType<typeof runOf>[]} */
  const runs = [];
  for (const box of column.toSorted((a, b) => level(a) - level(b))) {
    let run = runOf([box]);
    for (let above = runs.at(-1); above && above.top + above.height + spacing > run.top; above = runs.at(-1)) {
      runs.pop();
      run = runOf([...above.boxes, ...run.boxes]);
    }
    runs.push(run);
  }
  for (let { boxes, top } of runs) {
    for (const box of boxes) {
      box.top = top;
      top += box.height + spacing;
    }
  }
}
