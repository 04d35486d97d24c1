// Reads the JSON of a result as it arrives. JSON.parse would wait for its end, and round BIGINT and DECIMAL values.

/**
 * @typedef {string | null} Cell A string's content, or any other value as the server spelled it.
 * @typedef {{database?: string, config?: Record<string, string>}} Session Its other members are opaque.
 * @typedef {{columns: {name: string, type: string}[], session?: Session, stats?: {elapsedMs: number}, errors?: string[]}} Envelope
 */

/** Depths of nesting: inside the answer's object, its "rows", and one row. */
const [inAnswer, inRows, inRow] = [1, 2, 3];

export class ResultScanner {
  /** @type {Cell[][]} */
  rows = [];
  /** Whether there is more than the limits allow. The scanner then takes no more text. */
  truncated = false;
  /** @type {Cell[]} */
  #row = [];
  #cell = '';
  /** All the text outside the rows. */
  #envelope = '';
  #depth = 0;
  #amongRows = false;
  #inString = false;
  #escaped = false;
  #maxRows;
  #room;

  /** @param {number} maxRows @param {number} maxCharacters of all rows together */
  constructor(maxRows, maxCharacters) {
    this.#maxRows = maxRows;
    this.#room = maxCharacters;
  }

  /** @param {string} text the next part of the answer */
  push(text) {
    for (const c of text) {
      if (this.truncated) return;
      const structural = !this.#inString;
      if (this.#escaped) this.#escaped = false;
      else if (c === '\\') this.#escaped = true;
      else if (c === '"') this.#inString = !this.#inString;
      const depth = this.#depth;
      if (structural && (c === '[' || c === '{')) this.#depth++;
      if (structural && (c === ']' || c === '}')) this.#depth--;

      if (!this.#amongRows || this.#depth === inAnswer) {
        this.#envelope += c;
        this.#amongRows = depth === inAnswer && this.#depth === inRows && this.#envelope.endsWith('"rows":[');
      } else if (depth === inRows) {
        this.truncated = c === '[' && this.rows.length === this.#maxRows;
      } else if (structural && depth === inRow && (c === ',' || c === ']')) {
        this.#endCell(c === ']');
      } else {
        this.#cell += c;
        this.truncated = --this.#room < 0;
      }
    }
  }

  /** @param {boolean} last of its row */
  #endCell(last) {
    const text = this.#cell;
    this.#cell = '';
    this.#row.push(text === 'null' ? null : text.startsWith('"') ? JSON.parse(text) : text);
    if (last) this.rows.push(this.#row.splice(0));
  }

  /** All but the rows. Only an answer that was read to a good end has `stats`. @returns {Envelope} */
  envelope() {
    if (this.#depth === 0 && this.#envelope) return JSON.parse(this.#envelope);
    const head = this.#envelope.indexOf(',"rows":[');
    return head < 0 ? { columns: [] } : JSON.parse(`${this.#envelope.slice(0, head)}}`);
  }
}
