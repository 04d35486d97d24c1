// The SQL editor: a transparent text area, which brings undo and input methods, over a coloured copy of its text.

import { h } from './dom.js';
import { highlight } from './highlight.js';
import { recall, remember } from './storage.js';

export class Editor {
  #copy = h('pre', { 'aria-hidden': 'true' });
  #input = h('textarea', { 'aria-label': 'SQL', placeholder: 'SELECT 1 + 1', spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off' });
  element = h('div', { class: 'editor' }, h('div', {}, this.#copy, this.#input));

  /** @param {() => void} run is called for Ctrl-Enter */
  constructor(run) {
    this.#input.value = recall('script') ?? '';
    this.#input.oninput = () => this.#changed();
    this.#input.onkeydown = (event) => {
      if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        run();
      }
    };
    this.#changed();
  }

  #changed() {
    // Without the last line break, an empty last line would have no height.
    this.#copy.replaceChildren(...highlight(this.text), '\n');
    remember('script', this.text);
  }

  get text() {
    return this.#input.value;
  }

  /** The selection, or else everything. */
  get chosen() {
    const { selectionStart: start, selectionEnd: end } = this.#input;
    return start === end ? { text: this.text, offset: 0 } : { text: this.text.slice(start, end), offset: start };
  }

  /** @param {number} offset */
  moveTo(offset) {
    this.#input.setSelectionRange(offset, offset);
    this.#input.focus();
  }

  /** Adds a statement at the end, and selects it so that it alone is run. @param {string} statement */
  append(statement) {
    const gap = this.text.trim() === '' ? '' : this.text.trimEnd().endsWith(';') ? '\n' : ';\n';
    const start = this.text.length + gap.length;
    this.#input.setRangeText(gap + statement, this.text.length, this.text.length);
    this.#changed();
    this.#input.setSelectionRange(start, this.text.length);
    this.#input.focus();
    this.element.scrollTop = this.element.scrollHeight;
  }
}
