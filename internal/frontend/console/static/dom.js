// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/**
 * Makes an HTML element. Of the attributes, `onclick` and its kind take a function, and `data-key` identifies the element to `update`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element.
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') Reflect.set(element, name, value);
    else if (value !== false && value !== undefined) setAttribute(element, name, value === true ? '' : String(value));
  }
  for (const node of toNodes(children.flat())) element.append(node);
  return element;
}

/** @param {HTMLElement | SVGElement} element @param {string} name @param {string} value */
function setAttribute(element, name, value) {
  // The Content-Security-Policy refuses the attribute, and allows the object.
  if (name === 'style') element.style.cssText = value;
  else element.setAttribute(name, value);
}

/** @param {Child[]} children @returns {Node[]} */
function toNodes(children) {
  return children.flatMap((child) => (!child ? [] : typeof child === 'string' ? new Text(child) : child));
}

/**
 * Gives an element these children by changing only what differs, so that focus, selection and scrolling stay.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function update(parent, children) {
  /** @param {Node} node */
  const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute('data-key') : ''}`;
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const alike = spare.get(identity(node)) ?? [];
    alike.push(node);
    spare.set(identity(node), alike);
  }
  const wanted = toNodes(children).map((node) => {
    const old = spare.get(identity(node))?.pop();
    if (old) imitate(old, node);
    return old ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of wanted) {
    if (next && node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} old @param {Node} model */
function imitate(old, model) {
  if ((old instanceof HTMLElement || old instanceof SVGElement) && (model instanceof HTMLElement || model instanceof SVGElement)) {
    for (const name of old.getAttributeNames()) {
      // Whether a <details> is open is the reader's choice.
      if (name !== 'open' && !model.hasAttribute(name)) old.removeAttribute(name);
    }
    for (const { name, value } of model.attributes) {
      if (old.getAttribute(name) !== value) setAttribute(old, name, value);
    }
    old.onclick = model.onclick;
    old.ontoggle = model.ontoggle;
    update(old, [...model.childNodes]);
  } else if (old.nodeValue !== model.nodeValue) {
    old.nodeValue = model.nodeValue;
  }
}

/** @param {string} id of an element of index.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
