// What the console knows of SQL text: where tokens, statements and errors are. It follows internal/sql/syntax/lexer.go.

/** @typedef {{text: string, offset: number}} Piece A stretch of a script. */

const token = new RegExp([
  /(?<space>[\s\u0085]+)/u,
  /(?<hint>\/\*\+)/u,
  /(?<comment>--[^\r\n]*|\/\*[^]*?\*\/)/u,
  /(?<unclosed>\/\*[^]*)/u,
  /(?<string>[eE]'(?:[^'\\]+|\\[^]?|'')*'?|'[^']*'?)/u,
  /(?<name>"[^"]*"?|`[^`]*`?)/u,
  /(?<number>\d[\w.]*)/u,
  /(?<word>[\p{L}\p{M}\p{Nd}_$]+)/u,
  /(?<symbol>[^])/u,
].map((part) => part.source).join('|'), 'gu');

/** @param {string} script @returns {Generator<Piece & {kind: string}, undefined>} */
export function* tokens(script) {
  for (const { 0: text, index, groups = {} } of script.matchAll(token)) {
    yield { text, offset: index, kind: Object.keys(groups).find((kind) => groups[kind]) ?? '' };
  }
}

/** Cuts a script into statements, each from its first token to its last. @param {string} script */
export function split(script) {
  /** @type {{start: number, end: number}[]} */
  const spans = [];
  let open = false;
  for (const { text, offset, kind } of tokens(script)) {
    if (text === ';') {
      open = false;
    } else if (kind !== 'space' && kind !== 'comment') {
      if (!open) spans.push({ start: offset, end: offset });
      open = true;
      spans[spans.length - 1].end = offset + text.length;
    }
  }
  return spans.map(({ start, end }) => ({ text: script.slice(start, end), offset: start }));
}

/**
 * Turns the place that an error names in a statement into one in the script. Columns count code points.
 * @param {string} error
 * @param {Piece} statement
 * @param {string} script
 * @returns {{message: string, offset: number, line: number, before: string, after: string} | null} with the line's text around the place
 */
export function locate(error, statement, script) {
  const match = /^line (\d+), column (\d+): /.exec(error);
  if (!match) return null;
  const lines = statement.text.split('\n');
  const index = Number(match[1]) - 1;
  if (!(index in lines)) return null;
  const passed = [...lines.slice(0, index), [...lines[index]].slice(0, Number(match[2]) - 1).join('')];
  const offset = statement.offset + passed.join('\n').length;
  const above = script.slice(0, offset).split('\n');
  const before = above[above.length - 1];
  return {
    message: `line ${above.length}, column ${[...before].length + 1}: ${error.slice(match[0].length)}`,
    offset, line: above.length, before, after: script.slice(offset).split('\n', 1)[0],
  };
}

/** @param {string} name */
export const quoteName = (name) => `\`${name.replaceAll('`', '``')}\``;

/** @param {string} text */
export const quoteString = (text) => `'${text.replaceAll("'", "''")}'`;
